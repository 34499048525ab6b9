import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { PlanReport } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { equalValues, isKnown } from "../../model/value.ts";
import { UnsetVariables } from "../../spec/mistakes.ts";
import type { LoadedRoot } from "../../spec/root.ts";
import type { OpenedState } from "../../state/open.ts";
import type { State } from "../../state/store.ts";
import { staleError, supplyPlanned } from "../apply/round.ts";
import { configHash } from "../binding.ts";
import type { ApplyResult, ApprovalOptions } from "../options.ts";
import { stalenessOf } from "../plan/expectations.ts";
import * as planFile from "../plan/plan-file.ts";
import type { PlanBody, PlanFile } from "../plan/plan-file.ts";
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";
import { Application } from "./apply.ts";
import { Operation, type Planned } from "./operation.ts";
import { withSecretsOf } from "./secret-inputs.ts";

export async function savePlan(
  workspace: Workspace,
  operation: Operation,
  { plan, sources }: Planned,
  name: string,
): Promise<void> {
  const { store } = operation;
  const files = Object.fromEntries(
    [...sources.files].map(([path, content]) => [path, planFile.sha256(content)]),
  );
  const encoded = planFile.encodeBody({ plan, files, env: Object.fromEntries(sources.env), secretTags: {} });
  // A secret tag is kept only if the plan holds its value anyway, which it never does of a write-only one.
  const values = JSON.stringify(encoded.plan.nodes);
  const secretTags = [...(workspace.options.tags ?? [])].filter(
    ([tag, value]) => sources.tags.get(tag) === null && values.includes(JSON.stringify(value)),
  );
  const body = { ...encoded, secretTags: Object.fromEntries(secretTags) };
  await planFile.writePlanFile(resolve(workspace.root, name), name, {
    lineage: (await operation.transaction()).state.lineage,
    txn: operation.id,
    created: plan.report.created,
    config_fingerprint: store.hash(JSON.stringify(files)),
    tags: Object.fromEntries(sources.tags),
    switches: sources.switches ?? [],
    variables: Object.fromEntries(sources.variables),
    providers: Object.fromEntries(sources.providers),
    changes: plan.report.changes
      .filter(({ skipped }) => !skipped)
      .map(({ address, action }) => ({ addr: address, action })),
    body: store.sealText(JSON.stringify(body)) ?? body,
  });
}

export async function applySaved(
  workspace: Workspace,
  name: string,
  options: ApprovalOptions,
): Promise<ApplyResult> {
  const saved = await openSaved(workspace, name, "write");
  const { file, body, loaded, store, lackedTags } = saved;
  if (!loaded) throw staleError(await changedFiles(workspace, body), true);
  if (lackedTags.length > 0) {
    throw new PravoError("failure", `${name} does not hold the secret tags ${lackedTags.join(", ")}`, {
      hint: `Give them again: pravo apply ${name} ${lackedTags.map((tag) => `-t ${tag}=VALUE`).join(" ")}`,
    });
  }
  const { plan } = body;
  const { goal, deferred } = plan.report;
  return Operation.perform({ workspace, loaded, store }, goal, options, async (operation) => {
    const run = await operation.newRun();
    const stale = await whyStale(workspace, saved, run);
    // Another state's log is no place for this plan's rejection.
    if ((await store.current()).lineage === file.lineage) await operation.adopt(plan.report, file.tags);
    if (stale.length > 0) throw staleError(stale, true);
    const inputs = plan.nodes.flatMap(({ address, work, value }) => {
      const isInput = work === "none" && value && run.specification.node(address)?.provider === undefined;
      return isInput ? [[address, value.value] as const] : [];
    });
    const known = { tags: new Map(Object.entries(file.tags)), env: new Map(Object.entries(body.env)) };
    const planned = { plan, run, sources: withSecretsOf(known, operation.sources(run, new Map(inputs))) };
    const application = new Application(operation, options);
    await application.approve(planned, 1);
    const postponed = await application.apply(planned, file.txn);
    return application.ending(goal, [...deferred.map(({ address }) => address), ...postponed]);
  });
}

export async function showSaved(
  workspace: Workspace,
  name: string,
): Promise<{ plan: PlanReport; stale: readonly string[] }> {
  const saved = await openSaved(workspace, name, "read");
  const { body, loaded, store } = saved;
  if (!loaded) return { plan: body.plan.report, stale: await changedFiles(workspace, body) };
  const operation = await Operation.open({ workspace, loaded, store }, "plan", {});
  const stale = await whyStale(workspace, saved, await operation.newRun()).catch((error: unknown) => {
    // Whoever reviews a plan need not have its variables. Files and records have been compared by then.
    if (error instanceof UnsetVariables) return [];
    throw error;
  });
  return { plan: body.plan.report, stale };
}

interface Saved {
  readonly file: PlanFile;
  readonly body: PlanBody;
  /** Absent if the specification has changed so that it does not load. */
  readonly loaded: LoadedRoot | undefined;
  readonly store: OpenedState;
  readonly lackedTags: readonly string[];
}

export async function openSaved(
  workspace: Workspace,
  name: string,
  access: "read" | "write",
): Promise<Saved> {
  const file = await planFile.readPlanFile(resolve(workspace.root, name), name);
  const { tags: given = new Map<string, string>(), switches, injectVariables } = workspace.options;
  if (injectVariables || switches?.length || [...given.keys()].some((tag) => file.tags[tag] !== null)) {
    throw new PravoError("failure", "a saved plan brings its own tags", {
      hint: "Leave out -t, -T and --env, or plan again.",
    });
  }
  const tags = new Map([
    ...Object.entries(file.tags).flatMap(([tag, value]) => (value === null ? [] : [[tag, value] as const])),
    ...given,
  ]);
  const load = (): Promise<LoadedRoot> =>
    workspace.load({ tags, switches: file.switches, variables: new Map(Object.entries(file.variables)) });
  const attempt = await load()
    .then(async (loaded) => ({ loaded, store: await workspace.state(access, loaded) }))
    .catch((error: unknown) => {
      if (error instanceof PravoError && error.kind === "specification") return error;
      throw error;
    });
  const store = attempt instanceof PravoError ? await workspace.lastUsedState(attempt) : attempt.store;
  // Reading the state unlocks its key.
  const state = await store.current();
  if (typeof file.body === "string" && state.lineage !== file.lineage)
    throw staleError([otherState(file, state)], true);
  const encoded =
    typeof file.body === "string"
      ? (JSON.parse(store.unsealText(file.body)) as planFile.EncodedBody)
      : file.body;
  const body = planFile.decodeBody(encoded);
  if (attempt instanceof PravoError) return { file, body, store, loaded: undefined, lackedTags: [] };

  const unsealed = Object.entries(body.secretTags).filter(([tag]) => !tags.has(tag));
  for (const [tag, value] of unsealed) tags.set(tag, value);
  const lackedTags = Object.keys(file.tags).filter((tag) => !tags.has(tag));
  return { file, body, store, loaded: unsealed.length > 0 ? await load() : attempt.loaded, lackedTags };
}

function otherState(file: PlanFile, { lineage = "none" }: State): string {
  return `it was made for another state (lineage ${file.lineage}, not ${lineage})`;
}

function changedSince(what: string): string {
  return `the configuration changed since the plan was made (${what})`;
}

/** For a specification that does not load, and so cannot say which files it has. */
async function changedFiles({ root }: Workspace, { files }: PlanBody): Promise<string[]> {
  const now = new Map<string, string>();
  for (const path of Object.keys(files)) {
    const content = await readFile(resolve(root, path)).catch(() => undefined);
    if (content) now.set(path, planFile.sha256(content));
  }
  const changes = differences(files, now);
  return (changes.length > 0 ? changes : ["it no longer loads"]).map(changedSince);
}

function differences(
  then: Readonly<Record<string, string | null>>,
  now: ReadonlyMap<string, string | null>,
): string[] {
  const before = new Map(Object.entries(then));
  return [...new Set([...before.keys(), ...now.keys()])].sort().flatMap((name) => {
    if (!before.has(name)) return `${name} added`;
    if (!now.has(name)) return `${name} removed`;
    return before.get(name) === now.get(name) ? [] : `${name} changed`;
  });
}

/** Where it finds no reason, it leaves `run` with the values that the plan was made with. */
async function whyStale(workspace: Workspace, saved: Saved, run: Run): Promise<string[]> {
  const { file, body, store, lackedTags } = saved;
  const state = await store.current();
  if (state.lineage !== file.lineage) return [otherState(file, state)];
  const appliedBy = await store.appliedBy(file.txn);
  if (appliedBy !== undefined) return [`it has been applied already, by transaction ${appliedBy}`];

  const files = new Map(
    [...run.specification.sources().files].map(([path, content]) => [path, planFile.sha256(content)]),
  );
  const versions = Object.entries(file.providers).flatMap(([source, then]) => {
    const now = [...run.providers].find(([each]) => each === source)?.[1].version ?? then;
    return now === then ? [] : `provider version changed (${source} ${then} -> ${now})`;
  });
  const reasons = [
    ...differences(body.files, files).map(changedSince),
    ...versions,
    ...stalenessOf(body.plan, state),
  ];
  // `show` may be run without the secret tags, and then cannot evaluate what reads them.
  if (reasons.length > 0 || lackedTags.length > 0) return reasons;

  supplyPlanned(run, body.plan, state);
  const inputs = [...changedVariables(workspace, body, run), ...(await changedDigests(body, run))];
  return (inputs.length > 0 ? inputs : changedSecrets(file, body, run)).map(changedSince);
}

/** The value of a secret tag or variable is not saved, so a change to it shows only in what it went into. */
function changedSecrets({ tags }: PlanFile, { plan, env }: PlanBody, run: Run): string[] {
  const { specification } = run;
  const secret = [
    ...Object.keys(env).flatMap((name) => (env[name] === null ? `variable ${name}` : [])),
    ...Object.keys(tags).flatMap((tag) => (tags[tag] === null ? `tag ${tag}` : [])),
  ];
  if (secret.length === 0) return [];
  const nodes = plan.nodes.filter(({ address, binding }) => {
    const node = binding?.configHash === undefined ? undefined : specification.node(address);
    const hash = node && configHash(run, node, specification.configuration(node));
    return hash !== undefined && hash !== binding?.configHash;
  });
  const outputs = plan.report.outputs.filter(({ name, action, after }) => {
    if (action === "no-op" || !after || !isKnown(after.value)) return false;
    return !equalValues(after.value, specification.output(name).value);
  });
  return [...nodes.map(({ address }) => address), ...outputs.map(({ name }) => name)].map(
    (address) => `${address} gets another value from ${secret.join(" or ")}`,
  );
}

function changedVariables({ env }: Workspace, body: PlanBody, { specification }: Run): string[] {
  specification.survey();
  const now = new Map(specification.sources().env);
  for (const [name, then] of Object.entries(body.env)) {
    const value = env[name];
    if (value !== undefined) now.set(name, then === null ? null : value);
  }
  return differences(body.env, now).map((difference) => `variable ${difference}`);
}

async function changedDigests({ plan }: PlanBody, run: Run): Promise<string[]> {
  const changed: string[] = [];
  for (const { address, work, value } of plan.nodes) {
    const node = work === "none" && value ? run.specification.node(address) : undefined;
    if (node?.mode !== "digest" || !value) continue;
    const now = await run.input(node, run.specification.configuration(node).value);
    if (!equalValues(now, value.value)) changed.push(`what ${address} hashes changed`);
  }
  return changed;
}
