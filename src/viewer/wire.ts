// What the server tells the page. Both ship together, so none of it is a stored format.
import type { Origin as ChangeOrigin } from "../model/change.ts";
import type { TransactionKind, TransactionStatus } from "../model/transaction.ts";
import type { Line } from "../render/text.ts";

/** What happened to a resource, or in a plan what will. */
export type Mark =
  | "created"
  | "imported"
  | "changed"
  | "replaced"
  | "moved"
  | "read"
  | "drifted"
  | "gone"
  | "destroyed"
  | "forgotten"
  | "failed"
  | "doubtful"
  | "working"
  | "waiting";

export type Tally = Partial<Record<Mark, number>>;

/** A transaction, without its list of changes. */
export interface Run {
  readonly id: string;
  readonly kind: TransactionKind;
  /** One that is `waiting` has shown its plan, and has not begun to apply it. */
  readonly status: TransactionStatus | "waiting";
  readonly started: string;
  readonly finished?: string;
  readonly who: string;
  readonly command: string;
  readonly reason?: string;
  readonly commit?: string;
  readonly summary: string;
  /** Its last event. */
  readonly last: number;
  readonly tally: Tally;
  /** It changed nothing and is not about to. */
  readonly quiet: boolean;
  readonly tags: readonly string[];
}

export interface Timeline {
  /** Differs whenever any answer may. */
  readonly version: string;
  readonly title: string;
  /** Oldest first. */
  readonly runs: readonly Run[];
  /** Whether there are more that changed something, and more of any kind. */
  readonly hasEarlier: boolean;
  readonly isAbridged: boolean;
  readonly savedPlan?: string;
}

/** The value of `Moment.plan` that stands for the file given to `pravo serve`. */
export const SAVED = "saved";

/** What to look at: the present if nothing is given. `at` and `from` take every form of REV. */
export interface Moment {
  readonly at?: string;
  readonly from?: string;
  /** A transaction, or `SAVED`. */
  readonly plan?: string;
}

/** Whether marks tell of one transaction, of the difference between two points, or of a plan. */
export type Subject = "run" | "range" | "plan";

/** The graph in columns, with one entry in each for every resource. */
export interface Scene {
  readonly subject: Subject;
  /** Where the handles stand. A point inside a transaction stands at its end. */
  readonly from: number;
  readonly to: number;
  /** How many resources the state holds. Those that have left it or have yet to join are drawn too. */
  readonly size: number;
  /** The resources, then whatever else they read, such as whole groups. */
  readonly addresses: readonly string[];
  readonly typeNames: readonly string[];
  readonly types: readonly number[];
  readonly reads: readonly (readonly number[])[];
  readonly marks: readonly (readonly [resource: number, mark: Mark])[];
}

/** What a plan says of the cause of a change. */
export interface Cause {
  readonly origin?: {
    readonly kind: ChangeOrigin["kind"];
    readonly text: string;
    readonly undone?: string;
    readonly needsRedo?: boolean;
  };
  /** Why it destroys an object. */
  readonly reasons: readonly string[];
}

export interface Difference {
  readonly address: string;
  readonly mark: Mark;
  readonly cause: Cause;
  readonly lines: readonly Line[];
}

export interface Differences {
  readonly differences: readonly Difference[];
  /** How many more there are. */
  readonly omitted: number;
}

export interface WayBack {
  readonly command: string;
  readonly note?: string;
}

export interface Summary extends Differences {
  readonly subject: Subject;
  /** For a saved plan, the one that made it. */
  readonly run?: Run;
  /** The transaction at the start of a range. */
  readonly earlier?: Run;
  /** A plan's verdict and warnings. */
  readonly notes: readonly Line[];
  readonly outputs: readonly Line[];
  readonly rollback?: WayBack;
  readonly revert?: WayBack;
}

export interface Origin {
  readonly attribute: string;
  readonly value: string;
  readonly cause: string;
  readonly run: string;
  readonly seq: number;
  readonly time: string;
  readonly who: string;
  readonly commit?: string;
}

export interface Revision {
  /** The resource's, at the time. */
  readonly address: string;
  readonly run: string;
  readonly time: string;
  readonly who: string;
  readonly reason?: string;
  readonly mark: Mark;
  /** Zero once there is no record. */
  readonly revision: number;
}

/** Of a resource or a group. */
export interface Detail {
  /** At this point. It differs from the one asked for if a move lies between. */
  readonly address: string;
  /** Why a saved plan can no longer be applied. */
  readonly notes: readonly Line[];
  readonly facts: readonly (readonly [name: string, value: string])[];
  readonly cause: Cause;
  readonly change: readonly Line[];
  /** What changed in a group. */
  readonly members?: Differences;
  readonly attributes: readonly Line[];
  readonly blame: readonly Origin[];
  /** Newest first. */
  readonly revisions: readonly Revision[];
  readonly hasEarlier: boolean;
}

export interface Machine {
  readonly states: readonly { readonly id: string; readonly note: string; readonly current: boolean }[];
  readonly arrows: readonly {
    readonly from: string;
    readonly to: string;
    readonly label: string;
    readonly run?: string;
  }[];
  /** How many earlier transitions there are. */
  readonly omitted: number;
}

export interface Failure {
  readonly message: string;
  readonly hint?: string;
}

/** By the name of the question. */
export interface Answers {
  /** Null if the asker's version still holds. */
  readonly timeline: Timeline | null;
  readonly scene: Scene;
  readonly summary: Summary;
  readonly detail: Detail;
  readonly states: Machine;
  readonly workflow: Machine;
}
