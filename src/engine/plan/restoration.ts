// What a plan that goes back needs to know of the past.
import type { Address } from "../../model/address.ts";
import type { Difference } from "../../model/change.ts";
import type { Node, NodeConfiguration } from "../../spec/specification.ts";
import type { ApplyBegun } from "../../state/events.ts";
import type { Point } from "../../state/history.ts";
import type { ResourceRecord, StoredObject, TransactionId } from "../../state/record.ts";
import type { Run } from "../run.ts";
import type { Plan } from "./plan.ts";

/** Plain data, so that a saved plan can say it. */
export type Goal =
  | {
      readonly kind: "rollback";
      readonly point: Point;
      /** Empty for everything. */
      readonly targets: readonly Address[];
      /** What goes back with the targets because they need it, by its address at the point. */
      readonly needed: readonly Address[];
      /** An apply whose sources have been found to say all that there was, though others had configured some of it. */
      readonly whole?: Point;
    }
  /** The points before and at the end of the transaction. */
  | { readonly kind: "revert"; readonly point: Point; readonly end: Point; readonly txn: TransactionId };

/** An object that a resource had, and that no current record stands for. */
export interface FormerObject {
  readonly object: StoredObject;
  /** The key under which it waits, at the same address, to be destroyed. */
  readonly deposed?: string;
}

/** The specification of a rollback or revert declares only what goes back. This says what becomes of the rest. */
export interface Restoration {
  readonly goal: Goal;
  /** One apply's sources declare all that there is to be, so its data sources are recorded as in any apply. */
  readonly isWhole: boolean;
  /** Present if only part of the estate goes back. */
  readonly scope: readonly Address[] | undefined;
  /** Today's record of a node, which may be at another address. */
  recordOf(node: Node, records: ReadonlyMap<Address, ResourceRecord>): ResourceRecord | undefined;
  /** For a record that no node has. */
  fateOf(record: ResourceRecord): "destroy" | "forget" | "keep";
  destroysDeposed(address: Address, key: string): boolean;
  keepsOutput(name: Address): boolean;
  /** Whether the node's object existed at the point that is returned to, so that it must not be replaced unasked. */
  isOriginal(node: Node): boolean;
  formerObject(node: Node): FormerObject | undefined;
  /** What a data source gave then, unless it is asked something else now, or about a new object. */
  recordedResult(run: Run, node: Node, configuration: NodeConfiguration): StoredObject | undefined;
  /** Where a node's configuration is not what it was, as far as it is known. Ask for each node after all that it reads. */
  differences(
    run: Run,
    node: Node,
    configuration: NodeConfiguration,
    isChanging: boolean,
  ): readonly Difference[];
  /** The resources that cannot go back at all, once the specification has all its values. */
  omissions(isDeferred: (address: Address) => boolean): readonly Difference[];
  restoredBy(plan: Plan): ApplyBegun["restored"];
}
