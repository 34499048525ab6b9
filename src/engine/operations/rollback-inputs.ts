// Finds values for the inputs that an apply recorded by name only: today's, unless they give another result.
import type { Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import {
  idOf,
  nameOfInput,
  type Input,
  type InputId,
  type InputKind,
  type Sources,
} from "../../model/sources.ts";
import type { LoadedRoot } from "../../spec/root.ts";
import type { AppliedSources } from "../../state/history.ts";
import type { OpenedState } from "../../state/open.ts";
import type { RunOptions } from "../options.ts";
import type { Workspace } from "../workspace.ts";
import { namedOutputs } from "./inputs.ts";
import { Operation } from "./operation.ts";
import { rehearse } from "./rehearsal.ts";

export interface InputOptions extends RunOptions {
  /** Asked for a tag or variable that was recorded by name only, if today's value will not do. */
  readonly askSecret?: (kind: "tag" | "variable", name: string) => Promise<string | undefined>;
}

type Named = Pick<Input, "kind" | "name">;

/** Why today's values will not do, and which of them may be at fault. */
interface Mismatch {
  readonly cause: string;
  readonly suspects: readonly Named[];
}

/** The sources of an earlier apply, loaded with a value for each input that they need. */
export async function loadApplied(
  workspace: Workspace,
  store: OpenedState,
  applied: AppliedSources,
  options: InputOptions,
): Promise<LoadedRoot> {
  // As with `prevent_destroy`, going back does not lift what is in force.
  const latest = await store.appliedSources();
  const sources = { ...applied.sources, marked: latest?.sources.marked };
  const values = new Map(sources.kept);
  const unsure = new Set(withheldIn(sources).filter((input) => !values.has(idOf(input))));
  const load = (): Promise<LoadedRoot> => loadWith(workspace, sources, values);
  const ask = async ({ cause, suspects }: Mismatch): Promise<void> => {
    const [input] = suspects;
    const answer =
      input && (await options.askSecret?.(input.kind === "tag" ? "tag" : "variable", input.name));
    if (!input || answer === undefined) throw refusal(cause, suspects, await load());
    values.set(idOf(input), answer);
    unsure.delete(input);
  };
  const isLacking = (input: Named): boolean => !values.has(idOf(input));

  for (const input of unsure) {
    const today = await todaysValue(workspace, input, load);
    if (today !== undefined) values.set(idOf(input), today);
    // No record would show that a write-only attribute or a credential had fallen back on its default.
    else if (input.kind !== "variable" && sources.withheld?.get(idOf(input)) === "ephemeral")
      await ask({ cause: "It is not given now.", suspects: [input] });
  }
  const remotes = [...sources.inputs].flatMap(([address, value]) =>
    namedOutputs(value).length > 0 ? address : [],
  );
  while (unsure.size + remotes.length > 0) {
    const candidates = [...unsure].sort((a, b) => Number(isLacking(b)) - Number(isLacking(a)));
    const mismatch = await attempt(
      { workspace, store, applied, options, load },
      candidates,
      remotes,
      isLacking,
    );
    if (!mismatch?.suspects.length) break;
    await ask(mismatch);
  }
  return load();
}

interface Trial {
  readonly workspace: Workspace;
  readonly store: OpenedState;
  readonly applied: AppliedSources;
  readonly options: RunOptions;
  readonly load: () => Promise<LoadedRoot>;
}

async function attempt(
  { workspace, store, applied, options, load }: Trial,
  candidates: readonly Named[],
  remotes: readonly Address[],
  isLacking: (input: Named) => boolean,
): Promise<Mismatch | undefined> {
  const recordedInputs = applied.sources.inputs;
  const then = await store.stateAt(applied.transaction.last);
  const subjects = { workspace, store, recordedInputs, loaded: await load() };
  try {
    return await Operation.examine(subjects, options, async (run) => {
      const differing = await rehearse(run, then, recordedInputs);
      const changed = remotes.filter((remote) =>
        [...differing.values()].some((edges) => edges.includes(remote)),
      );
      const reached = run.specification
        .inputs()
        .filter(({ readers }) => [...differing.keys()].some((address) => readers.has(address)));
      const unexplained = [...differing].flatMap(([address, edges]) =>
        edges.some((edge) => changed.includes(edge)) ? [] : address,
      );
      if (unexplained.length === 0) {
        for (const remote of changed)
          workspace.options.onWarning?.(
            `${remote} has sensitive outputs that were recorded by name only; today's are used, and give another result`,
          );
        return undefined;
      }
      const likely = candidates.filter(
        (input) => isLacking(input) || reached.some((each) => idOf(each) === idOf(input)),
      );
      return {
        cause: `What is given now leads to another result for ${unexplained.join(", ")}.`,
        suspects: likely.length > 0 ? likely : candidates,
      };
    });
  } catch (error) {
    if (!(error instanceof PravoError) || options.signal?.aborted) throw error;
    const lacking = candidates.filter(isLacking);
    return lacking.length > 0
      ? { cause: "It is not given now.", suspects: lacking }
      : { cause: `What is given now fails:\n${error.message}`, suspects: candidates };
  }
}

function withheldIn({ tags, env, variables }: Sources): Named[] {
  const of = (kind: InputKind, texts: Sources["tags"]): Named[] =>
    [...texts].flatMap(([name, text]) => (text === null ? { kind, name } : []));
  return [...of("tag", tags), ...of("env", env), ...of("variable", variables)];
}

/** A variable of `-T` that is not given through its tag has today's value when it is loaded. */
async function todaysValue(
  { env, options }: Workspace,
  { kind, name }: Named,
  load: () => Promise<LoadedRoot>,
): Promise<string | undefined> {
  if (kind === "env") return Object.hasOwn(env, name) ? env[name] : undefined;
  const tags = kind === "tag" ? [name] : (await load()).tagsFilledBy(name);
  return tags.flatMap((tag) => options.tags?.get(tag) ?? [])[0];
}

function loadWith(
  workspace: Workspace,
  sources: Sources,
  values: ReadonlyMap<InputId, string>,
): Promise<LoadedRoot> {
  const filled = (kind: InputKind, texts: Sources["tags"]): Map<string, string | null> =>
    new Map([...texts].map(([name, text]) => [name, text ?? values.get(idOf({ kind, name })) ?? null]));
  const tags = [...filled("tag", sources.tags)].flatMap(([name, text]) =>
    text === null ? [] : [[name, text] as const],
  );
  return workspace.load({
    tags: new Map(tags),
    switches: sources.switches,
    variables: filled("variable", sources.variables),
    recorded: { ...sources, env: filled("env", sources.env) },
  });
}

function refusal(cause: string, suspects: readonly Named[], loaded: LoadedRoot): PravoError {
  const how = ({ kind, name }: Named): string =>
    kind === "env"
      ? `${name} in the environment`
      : `-t ${kind === "tag" ? name : loaded.tagsFilledBy(name)[0]}=VALUE`;
  const names = suspects.map((input) => `the ${nameOfInput(input)}`).join(" and ");
  return new PravoError("failure", `that apply recorded ${names} by name only. ${cause}`, {
    hint: `Give what that apply had, with ${suspects.map(how).join(" and ")}, or roll back at a terminal, where pravo asks.`,
  });
}
