import { ORIGIN } from "../log/chain.ts";
import type { Head } from "../log/log.ts";
import type { Runner } from "../log/runner.ts";
import type { Address } from "../model/address.ts";
import type { Edge } from "../model/node.ts";
import type { MarkedValue } from "../model/path.ts";
import type { TransactionKind } from "../model/transaction.ts";
import type { Thread } from "./format.ts";
import type { StrayObject, WorkflowState } from "./history.ts";
import type {
  DeposedObject,
  Doubt,
  ProviderRecord,
  ResourceRecord,
  Timestamp,
  TransactionId,
} from "./record.ts";
import type { State } from "./store.ts";

/** A transaction that has begun and not ended. */
export interface OpenTransaction {
  readonly id: TransactionId;
  readonly kind: TransactionKind;
  readonly runner: Runner;
  readonly first: number;
  readonly last: number;
  /** The time of its last event. Any event renews its claims. */
  readonly active: Timestamp;
  readonly claims?: { readonly write: ReadonlySet<Address>; readonly read: ReadonlySet<Edge> };
  /** Its last plan has something to apply. */
  readonly pending?: boolean;
  /** Its last `ApplyBegun`, and whether that brings the whole estate to recorded sources. */
  readonly apply?: { readonly seq: number; readonly complete: boolean };
  readonly changed?: boolean;
}

/** The parts of a projection that are not tables. */
export interface Marks {
  readonly lineage?: string;
  readonly head: Head;
  readonly time?: Timestamp;
  readonly recordCount: number;
  /** Where the last transaction to end left the workflow. */
  readonly phase: WorkflowState;
  /** The ending of the last transaction that began to apply. */
  readonly lastApply?: number;
  /** The ending and the `ApplyBegun` of the last complete apply. */
  readonly lastComplete?: { readonly ending: number; readonly begun: number };
  readonly strays: readonly StrayObject[];
  /** The points that a repair left without a state: from the first, up to but not including the second. */
  readonly uncertain: readonly (readonly [number, number])[];
  /** The work of folding since the last checkpoint, and since the last lasting one. */
  readonly sinceCheckpoint: number;
  readonly sinceLasting: number;
}

export interface Table<Key, Row> extends Iterable<[Key, Row]> {
  get(key: Key): Row | undefined;
  set(key: Key, row: Row): void;
  delete(key: Key): void;
}

/** What the fold works on. Rows are immutable, and an event replaces only those that it concerns. */
export interface Tables {
  marks: Marks;
  readonly records: Table<Address, ResourceRecord>;
  readonly deposed: Table<Address, readonly DeposedObject[]>;
  readonly doubts: Table<Address, readonly Doubt[]>;
  readonly outputs: Table<Address, MarkedValue>;
  readonly providers: Table<string, ProviderRecord>;
  readonly open: Table<TransactionId, OpenTransaction>;
  readonly tags: Table<string, number>;
  /** The last event of each thread: of the named ones, and of the addresses. */
  readonly threads: Table<Thread, number>;
  readonly trails: Table<Thread, number>;
  readonly readers: ReaderIndex;
}

export function threadTable(tables: Tables, thread: Thread): Table<Thread, number> {
  return thread.startsWith("@") ? tables.threads : tables.trails;
}

/** Who may read an address. It is built when first asked and only ever grows, so it can name too many. */
class ReaderIndex {
  readonly #records: () => Iterable<[Address, ResourceRecord]>;
  #byEdge: Map<Edge, Set<Address>> | undefined;

  constructor(records: () => Iterable<[Address, ResourceRecord]>) {
    this.#records = records;
  }

  note(reader: Address, edges: readonly Edge[]): void {
    const byEdge = this.#byEdge;
    if (byEdge) for (const edge of edges) byEdge.set(edge, (byEdge.get(edge) ?? new Set()).add(reader));
  }

  /** `staged` gives the records as they are with the events that are not durable yet. */
  of(edge: Edge, staged: Iterable<[Address, ResourceRecord]>): readonly Address[] {
    if (!this.#byEdge) {
      this.#byEdge = new Map();
      for (const [reader, { dependencies }] of [...this.#records(), ...staged])
        this.note(reader, dependencies);
    }
    return [...(this.#byEdge.get(edge) ?? [])];
  }
}

/** The two tables that grow with the estate. A command that needs neither does not decode them. */
export interface Estate {
  readonly records: Map<Address, ResourceRecord>;
  readonly trails: Map<Thread, number>;
}

type SmallTables = {
  readonly [Name in Exclude<keyof Tables, keyof Estate | "marks" | "readers">]: Tables[Name];
};

/** All that the events up to one point amount to. */
export class Projection implements Tables, State {
  marks: Marks;
  readonly deposed: Map<Address, readonly DeposedObject[]>;
  readonly doubts: Map<Address, readonly Doubt[]>;
  readonly outputs: Map<Address, MarkedValue>;
  readonly providers: Map<string, ProviderRecord>;
  readonly open: Map<TransactionId, OpenTransaction>;
  readonly tags: Map<string, number>;
  readonly threads: Map<Thread, number>;
  readonly readers = new ReaderIndex(() => this.records);
  /** Each call of the function gives tables of the caller's own. */
  #estate: Estate | (() => Estate);

  constructor(
    marks: Marks,
    tables: {
      readonly [Name in keyof SmallTables]?: Iterable<
        SmallTables[Name] extends Iterable<infer Row> ? Row : never
      >;
    },
    estate: Estate | (() => Estate),
  ) {
    this.marks = marks;
    this.deposed = new Map(tables.deposed);
    this.doubts = new Map(tables.doubts);
    this.outputs = new Map(tables.outputs);
    this.providers = new Map(tables.providers);
    this.open = new Map(tables.open);
    this.tags = new Map(tables.tags);
    this.threads = new Map(tables.threads);
    this.#estate = estate;
  }

  static empty(): Projection {
    const counts = { recordCount: 0, sinceCheckpoint: 0, sinceLasting: 0 };
    const marks: Marks = { head: ORIGIN, phase: "initialized", strays: [], uncertain: [], ...counts };
    return new Projection(marks, {}, { records: new Map(), trails: new Map() });
  }

  get lineage(): string | undefined {
    return this.marks.lineage;
  }

  get seq(): number {
    return this.marks.head.seq;
  }

  get records(): Map<Address, ResourceRecord> {
    return this.#decoded().records;
  }

  get trails(): Map<Thread, number> {
    return this.#decoded().trails;
  }

  copy(): Projection {
    return new Projection(
      this.marks,
      this,
      typeof this.#estate === "function" ? this.#estate : copyEstate(this.#estate),
    );
  }

  #decoded(): Estate {
    return typeof this.#estate === "function" ? (this.#estate = this.#estate()) : this.#estate;
  }
}

export function copyEstate({ records, trails }: Estate): Estate {
  return { records: new Map(records), trails: new Map(trails) };
}

/** A plain object that shows whichever state `source` gives, and nothing more of it. */
export function viewOf(source: () => State): State {
  return {
    get lineage() {
      return source().lineage;
    },
    get seq() {
      return source().seq;
    },
    get records() {
      return source().records;
    },
    get deposed() {
      return source().deposed;
    },
    get doubts() {
      return source().doubts;
    },
    get outputs() {
      return source().outputs;
    },
    get providers() {
      return source().providers;
    },
  };
}

/** Changes to a table that leave it untouched. */
class Overlay<Key, Row> implements Table<Key, Row> {
  readonly #base: () => Table<Key, Row>;
  readonly #changes = new Map<Key, Row | undefined>();

  constructor(base: () => Table<Key, Row>) {
    this.#base = base;
  }

  get(key: Key): Row | undefined {
    return this.#changes.has(key) ? this.#changes.get(key) : this.#base().get(key);
  }

  set(key: Key, row: Row): void {
    this.#changes.set(key, row);
  }

  delete(key: Key): void {
    this.#changes.set(key, undefined);
  }

  *[Symbol.iterator](): Iterator<[Key, Row]> {
    for (const entry of this.#base()) if (!this.#changes.has(entry[0])) yield entry;
    for (const [key, row] of this.#changes) if (row !== undefined) yield [key, row];
  }
}

/** Tables on which to try out events that are not durable yet. */
export function overlayOn(base: Tables): Tables {
  return {
    marks: base.marks,
    records: new Overlay(() => base.records),
    deposed: new Overlay(() => base.deposed),
    doubts: new Overlay(() => base.doubts),
    outputs: new Overlay(() => base.outputs),
    providers: new Overlay(() => base.providers),
    open: new Overlay(() => base.open),
    tags: new Overlay(() => base.tags),
    threads: new Overlay(() => base.threads),
    trails: new Overlay(() => base.trails),
    readers: base.readers,
  };
}
