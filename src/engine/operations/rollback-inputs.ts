// Finds values for the inputs that an apply recorded by name only: today's, unless they give another result.
import type { Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import {
  filledIn,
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
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";
import { namedOutputs } from "./inputs.ts";
import { Operation } from "./operation.ts";
import { rehearse } from "./rehearsal.ts";

export interface InputOptions extends RunOptions {
  /** Asked for a tag or variable that was recorded by name only, if today's value will not do. */
  readonly askSecret?: (kind: "tag" | "variable", name: string) => Promise<string | undefined>;
}

type Named = Pick<Input, "kind" | "name">;

/** Why today's values will not do, and the inputs that may be at fault, the likeliest first. */
interface Mismatch {
  readonly cause: string;
  readonly suspects: readonly Named[];
}

const NOT_GIVEN = "No value is given now, and the rollback needs one.";

/** The sources of an earlier apply, loaded with a value for each input that they need. */
export async function loadApplied(
  workspace: Workspace,
  store: OpenedState,
  applied: AppliedSources,
  options: InputOptions,
): Promise<LoadedRoot> {
  // As with `prevent_destroy`, going back does not unmask a variable that is sensitive now.
  const marked = (await store.appliedSources())?.sources.marked;
  const sources = { ...applied.sources, marked };
  return new InputSearch(workspace, store, { ...applied, sources }, options).run();
}

class InputSearch {
  readonly #workspace: Workspace;
  readonly #store: OpenedState;
  readonly #applied: AppliedSources;
  readonly #options: InputOptions;
  readonly #values: Map<InputId, string>;
  /** The inputs that the state did not keep and that nobody has been asked for. */
  #unsure: readonly Named[];
  /** The remote outputs of which some were recorded by name only. */
  readonly #remotes: readonly Address[];

  constructor(workspace: Workspace, store: OpenedState, applied: AppliedSources, options: InputOptions) {
    const { sources } = applied;
    this.#workspace = workspace;
    this.#store = store;
    this.#applied = applied;
    this.#options = options;
    this.#values = new Map(sources.kept);
    this.#unsure = withheldIn(sources).filter((input) => !this.#values.has(idOf(input)));
    this.#remotes = [...sources.inputs].flatMap(([address, value]) =>
      namedOutputs(value).length > 0 ? address : [],
    );
  }

  async run(): Promise<LoadedRoot> {
    for (const input of this.#unsure) {
      const today = await this.#todaysValue(input);
      if (today !== undefined) this.#values.set(idOf(input), today);
    }
    // No record would show that a write-only attribute or a credential had fallen back on its default.
    const needed = this.#lacking().filter(
      (input) => this.#applied.sources.withheld?.get(idOf(input)) === "ephemeral",
    );
    for (const [index, input] of needed.entries())
      await this.#ask(input, { cause: NOT_GIVEN, suspects: needed.slice(index) });
    while (this.#unsure.length + this.#remotes.length > 0) {
      const mismatch = await this.#attempt();
      const [suspect] = mismatch?.suspects ?? [];
      if (!mismatch || !suspect) break;
      await this.#ask(suspect, mismatch);
    }
    return this.#load();
  }

  /** A variable of `-T` is never lacking: unless its tag is given, loading injects today's value. */
  #lacking(): Named[] {
    return this.#unsure.filter((input) => input.kind !== "variable" && !this.#values.has(idOf(input)));
  }

  async #todaysValue({ kind, name }: Named): Promise<string | undefined> {
    const { env, options } = this.#workspace;
    if (kind === "env") return Object.hasOwn(env, name) ? env[name] : undefined;
    const tags = kind === "tag" ? [name] : (await this.#load()).tagsFilledBy(name);
    return tags.flatMap((tag) => options.tags?.get(tag) ?? [])[0];
  }

  /** An answer stands whatever its result, which the plan then shows. */
  async #ask(input: Named, mismatch: Mismatch): Promise<void> {
    const answer = await this.#options.askSecret?.(input.kind === "tag" ? "tag" : "variable", input.name);
    if (answer === undefined) throw refusal(mismatch, await this.#load());
    this.#values.set(idOf(input), answer);
    this.#unsure = this.#unsure.filter((each) => each !== input);
  }

  async #attempt(): Promise<Mismatch | undefined> {
    const recordedInputs = this.#applied.sources.inputs;
    const subjects = {
      workspace: this.#workspace,
      store: this.#store,
      recordedInputs,
      loaded: await this.#load(),
    };
    try {
      return await Operation.examine(subjects, this.#options, (run) => this.#compare(run));
    } catch (error) {
      if (!(error instanceof PravoError) || this.#options.signal?.aborted) throw error;
      const lacking = this.#lacking();
      return lacking.length > 0
        ? { cause: NOT_GIVEN, suspects: lacking }
        : { cause: `With what is given now, its sources fail:\n${error.message}`, suspects: this.#unsure };
    }
  }

  async #compare(run: Run): Promise<Mismatch | undefined> {
    const { sources, transaction } = this.#applied;
    const differing = await rehearse(run, await this.#store.stateAt(transaction.last), sources.inputs);
    const changedRemotes = this.#remotes.filter((remote) =>
      [...differing.values()].some((edges) => edges.includes(remote)),
    );
    const places = [...differing].flatMap(([address, edges]) =>
      edges.some((edge) => changedRemotes.includes(edge)) ? [] : address,
    );
    if (places.length === 0) {
      for (const remote of changedRemotes) {
        this.#workspace.options.onWarning?.(
          `${remote} has sensitive outputs that were recorded by name only; today's are used, and give another result`,
        );
      }
      return undefined;
    }
    const reaching = run.specification
      .inputs()
      .filter(
        (input) => sources.withheld?.has(idOf(input)) && places.some((place) => input.readers.has(place)),
      );
    const isExplained = places.every((place) => reaching.some(({ readers }) => readers.has(place)));
    const reached = this.#unsure.filter((input) => reaching.some((each) => idOf(each) === idOf(input)));
    const lacking = this.#lacking();
    return {
      cause: `What is given now leads to another result for ${places[0]}${places.length > 1 ? ` and ${places.length - 1} more` : ""}.`,
      suspects: isExplained ? [...reached, ...lacking] : lacking.length > 0 ? lacking : this.#unsure,
    };
  }

  #load(): Promise<LoadedRoot> {
    const { sources } = this.#applied;
    const tags = [...filledIn("tag", sources.tags, this.#values)];
    return this.#workspace.load({
      tags: new Map(tags.flatMap(([name, text]) => (text === null ? [] : [[name, text] as const]))),
      switches: sources.switches,
      variables: filledIn("variable", sources.variables, this.#values),
      recorded: { ...sources, env: filledIn("env", sources.env, this.#values) },
    });
  }
}

function withheldIn({ tags, env, variables }: Sources): Named[] {
  const of = (kind: InputKind, texts: Sources["tags"]): Named[] =>
    [...texts].flatMap(([name, text]) => (text === null ? { kind, name } : []));
  return [...of("tag", tags), ...of("env", env), ...of("variable", variables)];
}

function refusal({ cause, suspects }: Mismatch, loaded: LoadedRoot): PravoError {
  const how = ({ kind, name }: Named): string =>
    kind === "env"
      ? `${name} in the environment`
      : `-t ${kind === "tag" ? name : loaded.tagsFilledBy(name)[0]}=VALUE`;
  const names = suspects.map((input) => `the ${nameOfInput(input)}`).join(" and ");
  return new PravoError("failure", `that apply recorded ${names} by name only. ${cause}`, {
    hint: `Give what that apply had, with ${suspects.map(how).join(" and ")}, or roll back at a terminal, where pravo asks.`,
  });
}
