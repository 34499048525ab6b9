import type { StateMachine } from "./history.ts";
import type { Reader } from "./reader.ts";
import { Replayer, type Step } from "./replay.ts";
import { readManifest, SourceDigests, type Manifest } from "./stored-sources.ts";
import type { Past } from "./transactions.ts";

/** For each input, a text that changes with it, and how a change is announced. */
type Inputs = ReadonlyMap<string, { readonly version: unknown; readonly label: string }>;

/** The way from the empty state to some point. */
interface Route {
  readonly visited: ReadonlyMap<string, { readonly resources: number; readonly visits: number }>;
  readonly transitions: StateMachine["transitions"];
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
  async machineAt(past: Past): Promise<StateMachine> {
    const replayer = this.#replayer;
    this.#route = await this.#extended(await replayer.advance(past, past.projection.seq));
    const { visited, transitions } = await this.#extended(await replayer.unended(past));
    const current = replayer.fingerprint;
    const states = [...visited].map(([fingerprint, counts]) => ({
      fingerprint,
      ...counts,
      current: fingerprint === current,
    }));
    return { states, transitions };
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
    return manifest && inputsOf(manifest, await this.#digests.of(manifest));
  }
}

function inputsOf({ inputs }: Manifest, files: ReadonlyMap<string, string | undefined>): Inputs {
  const named = (kind: string, pairs: readonly (readonly [string, string | null])[]) =>
    pairs.map(([name, value]) => {
      const label = `${kind} ${name}${value === null ? "" : `=${value}`}`;
      return [`${kind} ${name}`, { version: value, label }] as const;
    });
  return new Map<string, { version: unknown; label: string }>([
    ...[...files].map(([path, digest]) => [path, { version: digest, label: path }] as const),
    ...named("tag", [...inputs.tags, ...(inputs.switches ?? []).map((name) => [name, null] as const)]),
    ...named("variable", inputs.variables),
    ...named("env", inputs.env),
    ...named("provider", inputs.providers),
    ...inputs.inputs.map(
      ([name, value]) => [`input ${name}`, { version: JSON.stringify(value), label: name }] as const,
    ),
  ]);
}

function changedInputs(before: Inputs | undefined, after: Inputs): string[] {
  const changed = [...after].filter(([name, { version }]) => before?.get(name)?.version !== version);
  const removed = [...(before?.keys() ?? [])].filter((name) => !after.has(name));
  return [...changed.map(([, { label }]) => label), ...removed.map((name) => `${name} (removed)`)];
}
