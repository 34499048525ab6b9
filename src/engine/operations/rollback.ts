import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Address } from "../../model/address.ts";
import { messageOf, PravoError, unlessRefused } from "../../model/diagnostic.ts";
import type { Sources } from "../../model/sources.ts";
import { installProviders } from "../../provider/install/install.ts";
import { ensureModule, writeProviderPackage } from "../../spec/generate/packages.ts";
import type { AppliedSources, History, TransactionRecord } from "../../state/history.ts";
import { guard } from "../../state/workflow.ts";
import type { ApplyOptions, ApplyResult } from "../options.ts";
import type { Workspace } from "../workspace.ts";
import { applyInRounds } from "./apply.ts";
import { requirementsOf } from "./init.ts";
import { requestOf } from "./plan.ts";
import { pluginFor } from "./plugins.ts";

export interface RollbackOptions extends Omit<ApplyOptions, "goal"> {
  /** A point in history. */
  readonly to: string;
  /** Restore the working files too. */
  readonly write?: boolean;
  /** Told which apply is returned to, before anything is planned. */
  readonly onFound?: (apply: TransactionRecord) => void;
  /** Asked for each tag or variable that was secret, and so recorded by name only, unless it is given. */
  readonly askSecret?: (kind: "tag" | "variable", name: string) => Promise<string | undefined>;
}

/** Applies the sources of an earlier apply to today's state. */
export async function rollback(workspace: Workspace, options: RollbackOptions): Promise<ApplyResult> {
  const store = await workspace.state("write");
  guard((await store.status()).workflow, "rollback");
  const applied = await store.appliedSources(await store.resolve(options.to));
  if (!applied) {
    throw new PravoError("failure", `there is no complete apply at or before ${options.to}`, {
      hint: '"pravo state log --kind apply" lists the applies; a targeted or failed one cannot be returned to.',
    });
  }
  options.onFound?.(applied.transaction);
  const writes = async (): Promise<Writes> =>
    options.write ? plannedWrites(workspace, store, applied.sources) : new Map();
  await writes();
  const recorded = await withSecrets(workspace, applied.sources, options.askSecret);
  const tags = new Map(
    [...recorded.tags].flatMap(([name, value]) => (value === null ? [] : [[name, value] as const])),
  );
  await provideDropped(workspace, recorded.providers);
  const loaded = await workspace.load({
    tags,
    switches: recorded.switches,
    variables: recorded.variables,
    recorded,
  });
  const request = {
    ...requestOf(options),
    rollback: { moved: whereabouts(applied), inputs: recorded.inputs },
  };
  // The files may be edited at the prompt, or while the apply runs, so they are looked at again after each.
  const approve: ApplyOptions["approve"] = async (...asked) => {
    const approved = await options.approve(...asked);
    if (approved) await writes();
    return approved;
  };
  const result = await applyInRounds(
    { workspace, loaded, store, recordedInputs: recorded.inputs },
    "rollback",
    request,
    { ...options, approve },
  );
  await writes()
    .then(writeAll)
    .catch((error: unknown) =>
      workspace.options.onWarning?.(`the working files were not restored: ${messageOf(error)}`),
    );
  return result;
}

/** In a fresh checkout, `init` has left out the providers that the specification no longer imports. */
async function provideDropped(workspace: Workspace, then: Sources["providers"]): Promise<void> {
  const { root, home, env } = workspace;
  const imported = await unlessRefused(requirementsOf(workspace));
  if (!imported) return;
  for (const [source, version] of then) {
    if (version === "dev" || imported.some((each) => each.source === source)) continue;
    for (const installed of await installProviders([{ source }], { root, home, env })) {
      const schema = await pluginFor(workspace, installed).schema();
      await writeProviderPackage((await ensureModule(root)).moduleRoot, { ...installed, schema });
    }
  }
}

/** The content of each file, or null to delete it. */
type Writes = ReadonlyMap<string, Uint8Array | null>;

async function writeAll(writes: Writes): Promise<void> {
  for (const [path, content] of writes) {
    if (content) await mkdir(dirname(path), { recursive: true }).then(() => writeFile(path, content));
    else await rm(path, { force: true });
  }
}

/** Today's address of each record that has moved since, by its address then. */
function whereabouts({ moves }: AppliedSources): Map<Address, Address> {
  const origins = new Map<Address, Address>();
  for (const { from, to } of moves) {
    origins.set(to, origins.get(from) ?? from);
    origins.delete(from);
  }
  // Of two records that both had an address in turn, the one that left it first is the one it meant then.
  return new Map([...origins].reverse().map(([today, then]) => [then, today]));
}

async function withSecrets(
  workspace: Workspace,
  sources: Sources,
  ask: RollbackOptions["askSecret"],
): Promise<Sources> {
  const fill = async (
    kind: "tag" | "variable",
    recorded: ReadonlyMap<string, string | null>,
    given: (name: string) => string | undefined,
  ): Promise<Map<string, string>> => {
    const values = new Map<string, string>();
    for (const [name, value] of recorded) {
      const found = value ?? given(name) ?? (await ask?.(kind, name));
      if (found === undefined) {
        const how =
          kind === "tag" ? `Give it again with -t ${name}=VALUE.` : `Set ${name} in the environment.`;
        throw new PravoError("failure", `the ${kind} ${name} was secret, so its value was never recorded`, {
          hint: how,
        });
      }
      values.set(name, found);
    }
    return values;
  };
  const tags = await fill("tag", sources.tags, (name) => workspace.options.tags?.get(name));
  return { ...sources, tags, env: await fill("variable", sources.env, (name) => workspace.env[name]) };
}

/** What `--write` would do. Refuses to lose text that no apply recorded. */
async function plannedWrites(workspace: Workspace, history: History, then: Sources): Promise<Writes> {
  const { workingFiles } = await import("../../spec/root.ts");
  const writes = new Map<string, Uint8Array | null>();
  const unrecorded: string[] = [];
  for (const name of new Set([...then.files.keys(), ...(await workingFiles(workspace.root))])) {
    const path = resolve(workspace.root, name);
    const wanted = then.files.get(name) ?? null;
    const present = await readFile(path).catch(() => undefined);
    if (present && wanted && present.equals(wanted)) continue;
    if (present && !(await history.hasSource(present))) unrecorded.push(name);
    writes.set(path, wanted);
  }
  if (unrecorded.length === 0) return writes;
  throw new PravoError(
    "failure",
    `--write would lose text that no apply recorded: ${unrecorded.join(", ")}`,
    {
      hint: "Move those files aside, or roll back without --write.",
    },
  );
}
