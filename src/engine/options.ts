import type { Address } from "../model/address.ts";
import type { Change, PlanReport, PolicyText, RefreshMode } from "../model/change.ts";
import type { MarkedValue } from "../model/path.ts";
import type { TransactionId } from "../state/record.ts";
import type { Progress } from "./progress.ts";

export interface RootOptions {
  /** The default is the working directory. */
  readonly directory?: string;
  /** The default is the process's. Providers get it too. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** `-t KEY=VALUE`; `--env NAME` is the tag `env`. */
  readonly tags?: ReadonlyMap<string, string>;
  /** `-t NAME`. */
  readonly switches?: readonly string[];
  /** `-T`. */
  readonly injectVariables?: boolean;
  /** A local state to use in place of the one that the specification names. */
  readonly stateDirectory?: string;
  /** Plans against an empty or foreign state even where this root is known to have one with records. */
  readonly newState?: boolean;
  /** The arguments after `pravo`, for the log. Secret tags are masked in it. */
  readonly commandLine?: readonly string[];
  readonly actor?: string;
  readonly reason?: string;
  readonly onProgress?: (progress: Progress, txn: TransactionId) => void;
  /** Something that is worth telling and stops nothing. */
  readonly onWarning?: (message: string) => void;
  /** Never gets a value. */
  readonly log?: (message: string) => void;
  /** Gets what providers print, which may hold secrets. */
  readonly providerLog?: (line: string) => void;
}

export interface RunOptions {
  /** The default is `PRAVO_PARALLELISM`, else 10. */
  readonly parallelism?: number;
  /** Once aborted, nothing new starts; what is running finishes and is recorded. */
  readonly signal?: AbortSignal;
  /** Once aborted, providers are asked to abandon what is running, and ended if they have not in 30 s. */
  readonly stop?: AbortSignal;
}

export interface PolicyOptions {
  /** CUE files that each plan must satisfy. A saved plan carries those that it was made with. */
  readonly policies?: readonly PolicyText[];
  /** Told of each policy that a plan does not break, with the unknown places that it has yet to judge. */
  readonly onVerdict?: (verdict: {
    readonly file: string;
    readonly digest: string;
    readonly pending: readonly string[];
  }) => void;
}

export interface PlanOptions extends RunOptions, PolicyOptions {
  /** `refresh` reads everything and plans no action. The default is `apply`. */
  readonly goal?: PlanReport["goal"];
  /** The default is `age`. */
  readonly refresh?: RefreshMode;
  readonly full?: boolean;
  readonly replace?: readonly Address[];
  readonly targets?: readonly Address[];
  /** As for an apply. A saved plan carries them. */
  readonly assumeAbsent?: readonly Address[];
  /** As for an apply. A saved plan carries them. */
  readonly redo?: readonly Address[];
}

export interface SaveOptions {
  /** Sees the plan before it is saved, and may refuse it by throwing. */
  readonly review?: (plan: PlanReport) => Promise<void> | void;
  /** The file to save it to. */
  readonly out?: string;
}

export interface LockOptions {
  /** How long to wait for another run's claims. The default is not to. */
  readonly lockTimeoutMs?: number;
  /** Once aborted, the wait ends. */
  readonly signal?: AbortSignal;
}

export interface ApprovalOptions extends RunOptions, LockOptions, PolicyOptions {
  /** Sees each plan that `approve` is to be asked about, before the policies judge it. */
  readonly review?: (plan: PlanReport, round: number, txn: TransactionId) => Promise<void> | void;
  /**
   * True if `approve` asks a person, who may then agree to repeat a create that is in doubt, or to undo a rollback.
   * Otherwise such a resource and its readers are held back, and the apply fails after doing the rest.
   */
  readonly interactive?: boolean;
  /** Resources, or groups of them, whose create is in doubt and is known to have made nothing. */
  readonly assumeAbsent?: readonly Address[];
  /** Resources, or groups of them, that are to get back a configuration that was rolled back. */
  readonly redo?: readonly Address[];
  /**
   * Asked with the first plan, even an empty one, and with each later round that has changes. False cancels the
   * apply, and so does throwing.
   */
  readonly approve: (plan: PlanReport, round: number, txn: TransactionId) => Promise<boolean> | boolean;
  /** Sees each create, update and replacement with its inputs known, and may refuse it by throwing. */
  readonly recheck?: (change: Pick<Change, "address" | "after">) => Promise<void> | void;
  /** Sees what each node came to, once that is recorded and before anything reads it. Throwing fails the node. */
  readonly reviewResult?: (change: Pick<Change, "address" | "after">) => void;
  /**
   * True for a replacement that `recheck` is also to see before any replacement destroys its old object. What it
   * reads is then applied first where that is possible, and the rest is still unknown.
   */
  readonly rechecksEarly?: (address: Address) => boolean;
}

export type ApplyOptions = PlanOptions & ApprovalOptions;

export interface PlanResult {
  readonly txn: TransactionId;
  readonly plan: PlanReport;
}

export interface ApplyResult {
  readonly txn: TransactionId;
  readonly goal: PlanReport["goal"];
  readonly added: number;
  readonly changed: number;
  readonly destroyed: number;
  readonly outputs: ReadonlyMap<Address, MarkedValue>;
  /** A value that history holds in clear has become sensitive, so its past may need purging. */
  readonly hasMasked: boolean;
  /** What a saved plan left for another one. */
  readonly remaining: readonly Address[];
}
