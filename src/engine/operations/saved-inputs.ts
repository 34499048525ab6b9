// What a saved plan holds of the files, tags and variables that it was made from, and how it tells that they changed.
import { scrypt } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { promisify } from "node:util";
import type { Address } from "../../model/address.ts";
import { idOf, nameOfInput, withholdingOf, type Input } from "../../model/sources.ts";
import { equalValues, isKnown } from "../../model/value.ts";
import type { LoadedRoot } from "../../spec/root.ts";
import type { TransactionId } from "../../state/record.ts";
import { decodeText } from "../../system/text.ts";
import { configHash } from "../binding.ts";
import { sha256, type PlanBody, type PlanFile } from "../plan/plan-file.ts";
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";
import { isSealable } from "./sources.ts";

type Texts = Readonly<Record<string, string | null>>;

export function fileDigests(loaded: LoadedRoot): Record<string, string> {
  return Object.fromEntries(
    [...loaded.files()].map(([name, content]) => [
      name,
      loaded.isEmbedded(name) ? sha256(content) : codeDigest(content),
    ]),
  );
}

/** Git and editors change the line ends and the encoding of CUE files, and neither changes a value. */
function codeDigest(content: Uint8Array): string {
  return sha256(decodeText(content).replaceAll("\r\n", "\n"));
}

/** For a specification that does not load, and so cannot say which files it has. */
export async function changedWorkingFiles({ root }: Workspace, { files }: PlanBody): Promise<string[]> {
  const now = new Map<string, string>();
  for (const [name, then] of Object.entries(files)) {
    const content = await readFile(resolve(root, name)).catch(() => undefined);
    if (content)
      now.set(
        name,
        name.endsWith(".cue") && sha256(content) !== then ? codeDigest(content) : sha256(content),
      );
  }
  const changes = differences(files, Object.fromEntries(now));
  return changes.length > 0 ? changes : ["it no longer loads"];
}

export function differences(then: Texts, now: Texts): string[] {
  const [before, after] = [new Map(Object.entries(then)), new Map(Object.entries(now))];
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
    if (!before.has(name)) return `${name} added`;
    if (!after.has(name)) return `${name} removed`;
    return before.get(name) === after.get(name) ? [] : `${name} changed`;
  });
}

/**
 * A plan keeps a withheld tag if it is sealed, holds that text anyway, or would once it knew all its values. It
 * keeps the variables of `-T`, which nobody could give again. It keeps no trace of an ephemeral input.
 */
export async function savedInputs(
  inputs: readonly Input[],
  plan: { readonly txn: TransactionId; readonly text: string; readonly isSealed: boolean },
): Promise<Pick<PlanBody, "kept" | "fingerprints">> {
  const withheld = inputs.filter((input) => (withholdingOf(input) ?? "ephemeral") !== "ephemeral");
  const isHeld = ({ text, secrecy }: Input): boolean =>
    secrecy === "sensitive" && plan.text.includes(JSON.stringify(text).slice(1, -1));
  const isKept = (input: Input): boolean =>
    input.kind === "tag"
      ? input.isPending || isHeld(input) || (plan.isSealed && isSealable(input))
      : input.kind === "variable";
  const fingerprints = withheld.map(
    async (input) => [idOf(input), await fingerprintOf(input, plan.txn)] as const,
  );
  return {
    kept: Object.fromEntries(withheld.filter(isKept).map((input) => [idOf(input), input.text])),
    fingerprints: Object.fromEntries(await Promise.all(fingerprints)),
  };
}

/** Slow and salted, so that it is of little help in guessing the text. */
async function fingerprintOf(input: Input, txn: TransactionId): Promise<string> {
  const derive = promisify<string, string, number, Buffer>(scrypt);
  return (await derive(input.text, `${txn} ${idOf(input)}`, 16)).toString("hex");
}

/** How the inputs and digests of `run`, which has the plan's values, differ from the plan's. */
export async function changedInputs(
  workspace: Workspace,
  file: PlanFile,
  body: PlanBody,
  run: Run,
): Promise<string[]> {
  const open = [...changedVariables(workspace, body, run), ...(await changedDigests(body, run))];
  if (open.length > 0) return open;
  const changed: Input[] = [];
  const traceless: Input[] = [];
  const texts = { tag: file.tags, variable: file.variables, env: body.env };
  for (const input of run.specification.inputs().filter(({ kind, name }) => texts[kind][name] === null)) {
    const then = body.fingerprints[idOf(input)];
    if (then === undefined) traceless.push(input);
    else if (then !== (await fingerprintOf(input, file.txn))) changed.push(input);
  }
  // A change to an input that left no trace shows only in what else it went into.
  const suspects = (changed.length > 0 ? changed : traceless).map(nameOfInput);
  const affected = suspects.length > 0 ? changedValues(body, run) : [];
  return affected.length > 0
    ? affected.map((address) => `${address} gets another value from ${suspects.join(" or ")}`)
    : changed.map((input) => `${nameOfInput(input)} changed`);
}

/** The nodes and outputs whose configuration is not the plan's. */
export function changedValues({ plan }: PlanBody, run: Run): Address[] {
  const { specification } = run;
  const nodes = plan.nodes.filter(({ address, binding }) => {
    const node = binding?.configHash === undefined ? undefined : specification.node(address);
    const hash = node && configHash(run, node, specification.configuration(node));
    return hash !== undefined && hash !== binding?.configHash;
  });
  const outputs = plan.report.outputs.filter(({ name, action, after }) => {
    if (action === "no-op" || !after || !isKnown(after.value)) return false;
    return !equalValues(after.value, specification.output(name).value);
  });
  return [...nodes.map(({ address }) => address), ...outputs.map(({ name }) => name)];
}

function changedVariables({ env }: Workspace, body: PlanBody, { specification }: Run): string[] {
  specification.survey();
  const read = specification.inputs().flatMap(({ kind, name }) => (kind === "env" ? name : []));
  const now = [...Object.keys(body.env), ...read].flatMap((name) => {
    const text = env[name];
    return text === undefined ? [] : [[name, body.env[name] === null ? null : text] as const];
  });
  return differences(body.env, Object.fromEntries(now)).map((difference) => `variable ${difference}`);
}

async function changedDigests({ plan }: PlanBody, run: Run): Promise<string[]> {
  const changed: string[] = [];
  for (const { address, work, value } of plan.nodes) {
    const node = work === "none" && value ? run.specification.node(address) : undefined;
    if (node?.mode !== "digest" || !value) continue;
    const now = await run.input(node, run.specification.configuration(node).value);
    if (!equalValues(now.value, value.value)) changed.push(`what ${address} hashes changed`);
  }
  return changed;
}
