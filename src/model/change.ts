import type { Address } from "./address.ts";
import type { PlanConfiguration } from "./configuration.ts";
import type { Edge, ProviderMode } from "./node.ts";
import type { MarkedValue, Path } from "./path.ts";
import type { ProviderSource } from "./provider-source.ts";

/** `forget` drops a record and leaves its object. */
export type Action =
  | "create"
  | "update"
  | "replace"
  | "delete"
  | "forget"
  | "read"
  | "no-op"
  | "open"
  | "call"
  | "move";

/** A transaction whose work a change undoes. */
export interface Undone {
  readonly txn: string;
  readonly kind: "apply" | "rollback" | "revert";
  /** The actor, else `user@host`. */
  readonly who: string;
  /** When it began, in RFC 3339. */
  readonly when: string;
}

/**
 * Where a change comes from. `rollback` is a change that a rollback or revert itself makes. `other` has no new
 * configuration behind it and no drift: a destroy, `--replace`, a trigger, a retry or a provider's own wish.
 */
export type Origin =
  | { readonly kind: "edit" | "drift" | "rollback" | "other" }
  | {
      readonly kind: "undo";
      readonly undone: Undone;
      /** It brings back what was rolled back, so a run with no prompt holds it back without `--redo`. */
      readonly needsRedo?: boolean;
    };

/** What an apply leaves out. With neither of the other fields, its create is in doubt. */
export interface Hold {
  readonly address: Address;
  /** The rollback or revert that its change would undo. */
  readonly undone?: Undone;
  /** It depends on something that is held back, or the other way round. */
  readonly follows?: boolean;
}

/** What a plan says about one node. */
export interface Change {
  readonly address: Address;
  readonly mode: ProviderMode;
  readonly type: string;
  readonly provider: ProviderSource;
  /** The provider instance. Plans of format 1 do not have it. */
  readonly providerKey?: string;
  /** `move` only when nothing else happens to it; `read` for a data source that is or will be read. */
  readonly action: Action;
  /** In words, ordered cause, read, replacement. */
  readonly reasons: readonly string[];
  /** On a change that touches, forgets or imports an object. Plans of format 1 do not have it. */
  readonly origin?: Origin;
  readonly dependencies: readonly Edge[];
  /** Both absent on a skipped node. Never holds an ephemeral or write-only value. */
  readonly before?: MarkedValue;
  readonly after?: MarkedValue;
  readonly requiresReplace?: readonly Path[];
  /** On a replacement: the new object is made first. Holds the resource that asks for it, often this one. */
  readonly createFirst?: Address;
  /** On a replacement: the old object is forgotten, and not destroyed. */
  readonly forgetsOld?: boolean;
  /** On a delete or forget: the key of the deposed object that goes, in place of the current one. */
  readonly deposed?: string;
  readonly movedFrom?: Address;
  /** Masked unless the imported object shows that it is no secret. */
  readonly importId?: string;
  /** What changes in the record alone, in words: which places are sensitive, and what may be destroyed. */
  readonly amendments?: readonly string[];
  /** The files that it names whose content is not what the last apply left. Given where they explain drift. */
  readonly changedFiles?: readonly string[];
  /** A data source, ephemeral or call that waits for apply. */
  readonly deferred?: boolean;
  readonly skipped?: boolean;
  readonly refreshed?: boolean;
  /** What a read found, if that differed from the record. `after` is absent if the object is gone. */
  readonly drift?: {
    readonly before: MarkedValue;
    readonly after?: MarkedValue;
    /** Only computed attributes differ. */
    readonly computedOnly: boolean;
  };
  /** An earlier read found drift that no apply has dealt with. */
  readonly marked?: boolean;
  /** The nodes and outputs that read it. Given on a node that changes or has drifted. */
  readonly dependents?: readonly Address[];
  readonly warnings?: readonly string[];
}

export interface OutputChange {
  readonly name: Address;
  readonly action: "create" | "update" | "delete" | "no-op";
  readonly before?: MarkedValue;
  readonly after?: MarkedValue;
}

export interface PlanSummary {
  readonly add: number;
  readonly change: number;
  readonly destroy: number;
  /** Objects that stay, with no record. */
  readonly forget?: number;
  readonly read: number;
  /** Changed nodes and their recorded dependents, transitively. */
  readonly blastRadius: number;
}

export interface PlanStats {
  /** Declared resources and data sources; in a destroy, the records. */
  readonly total: number;
  readonly reached: number;
  readonly skipped: number;
  readonly removed: number;
  readonly refreshed: number;
  /** Within their refresh age. */
  readonly fresh: number;
  readonly notRead: number;
  readonly drifted: number;
  readonly opened: number;
  readonly called: number;
  readonly imported: number;
  readonly moved: number;
}

export type RefreshMode = "age" | "expired" | "all" | "false";

/** A plan as people review it. */
export interface PlanReport {
  /** RFC 3339. */
  readonly created: string;
  readonly command: string;
  readonly actor?: string;
  readonly reason?: string;
  readonly gitRevision?: string;
  readonly goal: "apply" | "destroy" | "refresh";
  readonly refresh: RefreshMode;
  /** Present if `--target` narrowed the plan. */
  readonly targets?: readonly Address[];
  /** In specification order, then deletions, dependents first. */
  readonly changes: readonly Change[];
  readonly outputs: readonly OutputChange[];
  /** Collections and resources that cannot be planned until the nodes in `waitsFor` are applied. */
  readonly deferred: readonly { readonly address: Address; readonly waitsFor: readonly Address[] }[];
  readonly held?: readonly Hold[];
  /** In a rollback or revert, where the result will not be as it was. */
  readonly differences?: readonly Difference[];
  readonly summary: PlanSummary;
  readonly stats: PlanStats;
  /** Whole sentences, without `Hint:` or `Warning:`. */
  readonly hints: readonly string[];
  readonly warnings: readonly string[];
  /** Versions by local name. */
  readonly providers: ReadonlyMap<string, string>;
  /** What the specification writes. A saved plan has all of it, and the log only the references of what changes. */
  readonly configuration?: PlanConfiguration;
  /** What the plan is judged by. A saved plan keeps them, and the log does not. */
  readonly policies?: readonly PolicyText[];
}

export interface Difference {
  readonly address: Address;
  readonly attribute?: string;
  readonly reason: string;
  /** The object stays as it is today. */
  readonly left?: boolean;
}

export function differenceText({ address, attribute, reason }: Difference): string {
  return `${address}${attribute === undefined ? "" : `.${attribute}`}: ${reason}`;
}

export interface PolicyText {
  readonly file: string;
  readonly text: string;
}

export function touchesObject(action: Action): boolean {
  return action === "create" || action === "update" || action === "replace" || action === "delete";
}

export function hasOrigin({ action, importId }: Change): boolean {
  return touchesObject(action) || action === "forget" || importId !== undefined;
}

/** Whether applying it would change anything. Records and outputs count; reads, opens and calls do not. */
export function hasChanges({ changes, outputs, deferred, differences }: PlanReport): boolean {
  if (differences) return true;
  return deferred.length > 0 || outputs.some(({ action }) => action !== "no-op") || changes.some(isPending);
}

export function isPending({ action, movedFrom, importId, amendments }: Change): boolean {
  return touchesObject(action) || action === "forget" || (movedFrom ?? importId ?? amendments) !== undefined;
}
