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
import type { OpenedState } from "../../state/open.ts";
import type { RunOptions } from "../options.ts";
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";
import { namedOutputs } from "../operations/inputs.ts";
import { Operation } from "../operations/operation.ts";
import type { Edition } from "./edition.ts";
import { rehearse } from "./rehearsal.ts";

export interface InputOptions extends RunOptions {
  /** Asked for a tag or variable that was recorded by name only, if today's value will not do. */
  readonly askSecret?: (kind: "tag" | "variable", name: string) => Promise<string | undefined>;
  /** Without a prompt, go on though a resource cannot be configured as it was. */
  readonly allowDifferences?: boolean;
}

type Named = Pick<Input, "kind" | "name">;

/** Why today's values will not do, and the inputs that may be at fault, the likeliest first. */
interface Mismatch {
  readonly cause: string;
  readonly suspects: readonly Named[];
}

const NOT_GIVEN = "No value is given now, and the rollback needs one.";

type Applied = Pick<Edition, "sources" | "state">;
type Found = Pick<Edition, "loaded" | "mismatched">;

export class InputSearch {
  readonly #workspace: Workspace;
  readonly #store: OpenedState;
  readonly #applied: Applied;
  readonly #options: InputOptions;
  readonly #values: Map<InputId, string>;
  /** The inputs that the state did not keep and that nobody has been asked for. */
  #unsure: readonly Named[];
  /** The remote outputs of which some were recorded by name only. */
  readonly #remotes: readonly Address[];
  readonly #mismatched = new Set<Address>();

  constructor(workspace: Workspace, store: OpenedState, applied: Applied, options: InputOptions) {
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

  async unchecked(): Promise<Found> {
    await this.#takeTodays();
    return { loaded: await this.#load(), mismatched: this.#mismatched };
  }

  async checked(isRelevant: (address: Address) => boolean): Promise<Found> {
    await this.#takeTodays();
    // No record would show that a write-only attribute or a credential had fallen back on its default.
    const needed = this.#lacking().filter(
      (input) => this.#applied.sources.withheld?.get(idOf(input)) === "ephemeral",
    );
    for (const [index, input] of needed.entries())
      await this.#ask(input, { cause: NOT_GIVEN, suspects: needed.slice(index) });
    while (this.#unsure.length + this.#remotes.length > 0) {
      const mismatch = await this.#attempt(isRelevant);
      const [suspect] = mismatch?.suspects ?? [];
      if (!mismatch || !suspect) break;
      if (this.#options.allowDifferences && this.#mismatched.size > 0) break;
      await this.#ask(suspect, mismatch);
    }
    return { loaded: await this.#load(), mismatched: this.#mismatched };
  }

  async #takeTodays(): Promise<void> {
    for (const input of this.#unsure) {
      const today = await this.#todaysValue(input);
      if (today !== undefined) this.#values.set(idOf(input), today);
    }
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

  async #attempt(isRelevant: (address: Address) => boolean): Promise<Mismatch | undefined> {
    const recordedInputs = this.#applied.sources.inputs;
    const subjects = {
      workspace: this.#workspace,
      store: this.#store,
      recordedInputs,
      loaded: await this.#load(),
    };
    try {
      return await Operation.examine(subjects, this.#options, (run) => this.#compare(run, isRelevant));
    } catch (error) {
      if (!(error instanceof PravoError) || this.#options.signal?.aborted) throw error;
      const lacking = this.#lacking();
      return lacking.length > 0
        ? { cause: NOT_GIVEN, suspects: lacking }
        : { cause: `With what is given now, its sources fail:\n${error.message}`, suspects: this.#unsure };
    }
  }

  async #compare(run: Run, isRelevant: (address: Address) => boolean): Promise<Mismatch | undefined> {
    const { sources, state } = this.#applied;
    const differing = new Map(
      [...(await rehearse(run, state, sources.inputs))].filter(([address]) => isRelevant(address)),
    );
    const changedRemotes = this.#remotes.filter((remote) =>
      [...differing.values()].some((edges) => edges.includes(remote)),
    );
    const places = [...differing].flatMap(([address, edges]) =>
      edges.some((edge) => changedRemotes.includes(edge)) ? [] : address,
    );
    this.#mismatched.clear();
    for (const address of [...places, ...changedRemotes]) this.#mismatched.add(address);
    if (places.length === 0) return undefined;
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
    hint: `Give what that apply had, with ${suspects.map(how).join(" and ")}, or roll back at a terminal, where pravo asks. --allow-differences goes on with today's value.`,
  });
}
