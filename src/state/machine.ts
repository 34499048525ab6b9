import type { InputId } from "../model/sources.ts";
import type { StateMachine } from "./history.ts";
import { inputsOf } from "./later-secrets.ts";
import type { Reader } from "./reader.ts";
import type { Redactor } from "./redactor.ts";
import { Replayer, type Step } from "./replay.ts";
import { readManifest, SourceDigests, type Manifest } from "./stored-sources.ts";
import type { Past } from "./transactions.ts";

/** How a change is announced. The value of a tag or variable is kept apart, since it may be marked later. */
interface Label {
  readonly text: string;
  readonly given?: { readonly id: InputId; readonly value: string };
}

/** For each input, a text that changes with it, and its label. */
type Inputs = ReadonlyMap<string, { readonly version: unknown; readonly label: Label }>;

type Transition = Omit<StateMachine["transitions"][number], "inputs"> & { readonly inputs: readonly Label[] };

/** The way from the empty state to some point. */
interface Route {
  readonly visited: ReadonlyMap<string, { readonly resources: number; readonly visits: number }>;
  readonly transitions: readonly Transition[];
  readonly fingerprint: string;
  readonly inputs?: Inputs;
}

/** Traces the states that one edition of a log has visited. Asked again, it reads only what is new. */
export class Tracer {
  readonly #reader: Reader;
  readonly #replayer: Replayer;
  readonly #digests: SourceDigests;
  /** Through the transactions that have ended. */
  #route: Route;

  private constructor(reader: Reader, replayer: Replayer) {
    this.#reader = reader;
    this.#replayer = replayer;
    this.#digests = new SourceDigests(reader);
    const { fingerprint } = replayer;
    const visited = new Map([[fingerprint, { resources: 0, visits: 1 }]]);
    this.#route = { visited, transitions: [], fingerprint };
  }

  static async start(reader: Reader): Promise<Tracer> {
    return new Tracer(reader, await Replayer.start(reader));
  }

  /** A purge, a seal and a repair change the past, and each brings a new reader. */
  leadsTo({ reader, projection }: Past): boolean {
    return reader === this.#reader && projection.seq >= this.#replayer.projection.seq;
  }

  /** One call at a time, and none after a failure. */
  async machineAt(past: Past, redactor: Redactor): Promise<StateMachine> {
    const replayer = this.#replayer;
    this.#route = await this.#extended(await replayer.advance(past, past.projection.seq));
    const { visited, transitions } = await this.#extended(await replayer.unended(past));
    const current = replayer.fingerprint;
    const states = [...visited].map(([fingerprint, counts]) => ({
      fingerprint,
      ...counts,
      current: fingerprint === current,
    }));
    const worded = ({ text, given }: Label): string =>
      given && !redactor.hidesInput(given.id, given.value) ? `${text}=${given.value}` : text;
    return { states, transitions: transitions.map((each) => ({ ...each, inputs: each.inputs.map(worded) })) };
  }

  async #extended(steps: readonly Step[]): Promise<Route> {
    const [visited, transitions] = [new Map(this.#route.visited), [...this.#route.transitions]];
    let { fingerprint: from, inputs: former } = this.#route;
    for (const { transaction, fingerprint: to, resources, apply } of steps) {
      if (to === from) continue;
      const addresses = transaction.changes
        .filter(({ mode }) => mode === "managed")
        .map(({ address }) => address);
      const given = apply === undefined ? undefined : await this.#inputsAt(apply);
      transitions.push({
        from,
        to,
        txn: transaction.id,
        kind: transaction.kind,
        inputs: given ? changedInputs(former, given) : [],
        addresses: [...new Set(addresses)],
      });
      visited.set(to, { resources, visits: (visited.get(to)?.visits ?? 0) + 1 });
      from = to;
      former = given ?? former;
    }
    return { visited, transitions, fingerprint: from, inputs: former };
  }

  async #inputsAt(apply: number): Promise<Inputs | undefined> {
    const manifest = await readManifest(this.#reader, await this.#reader.at(apply, "ApplyBegun"));
    return manifest && versionsOf(manifest, await this.#digests.of(manifest));
  }
}

function versionsOf({ inputs }: Manifest, files: ReadonlyMap<string, string | undefined>): Inputs {
  const entry = (name: string, version: unknown, label: Label = { text: name }) =>
    [name, { version, label }] as const;
  return new Map([
    ...[...files].map(([path, digest]) => entry(path, digest)),
    ...inputsOf(inputs).map(([id, value]) => {
      const text = id.replace(":", " ");
      return entry(text, value, { text, ...(value !== null && { given: { id, value } }) });
    }),
    ...(inputs.switches ?? []).map((name) => entry(`tag ${name}`, null)),
    ...inputs.providers.map(([name, version]) =>
      entry(`provider ${name}`, version, { text: `provider ${name}=${version}` }),
    ),
    ...inputs.inputs.map(([name, value]) => entry(`input ${name}`, JSON.stringify(value), { text: name })),
  ]);
}

function changedInputs(before: Inputs | undefined, after: Inputs): Label[] {
  const changed = [...after].filter(([name, { version }]) => before?.get(name)?.version !== version);
  const removed = [...(before?.keys() ?? [])].filter((name) => !after.has(name));
  return [
    ...changed.map(([, { label }]) => label),
    ...removed.map((name) => ({ text: `${name} (removed)` })),
  ];
}
