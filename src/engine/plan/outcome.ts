import type { Address } from "../../model/address.ts";
import type { Difference } from "../../model/change.ts";
import type { Edge, RefreshAge } from "../../model/node.ts";
import type { MarkedValue, Path } from "../../model/path.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { Node, NodeConfiguration } from "../../spec/specification.ts";
import type { Binding, ResourceRecord, StoredObject } from "../../state/record.ts";
import type { ProviderSetup } from "../providers/setup.ts";
import type { PlannedNode, Work } from "./plan.ts";

/** A node as the walk meets it, with all that it reads already planned. */
export interface Visit {
  readonly node: Node;
  /** All that it reads, through its provider too. */
  readonly edges: readonly Edge[];
  /** The same, followed through the nodes that have no record. Sorted. */
  readonly dependencies: readonly Edge[];
  /** It may still be under a former address. */
  readonly record: ResourceRecord | undefined;
  readonly setup: ProviderSetup | undefined;
  readonly age: RefreshAge;
  /** Of its configuration, for a read that may give one back. */
  readonly secretParts: readonly string[];
  readonly warnings: Set<string>;
}

export interface ConfiguredVisit extends Visit {
  readonly configuration: NodeConfiguration;
}

/** What planning made of a node. */
export interface Decision {
  readonly work: Work;
  /** What its readers see. */
  readonly value: MarkedValue<ObjectValue>;
  /** No provider planned it. */
  readonly skipped?: boolean;
  /** It cannot be planned until these have been applied. */
  readonly waitsFor?: readonly Address[];
  /** An ephemeral that cannot be opened before apply. */
  readonly unopened?: boolean;
  readonly causes?: readonly string[];
  readonly binding?: Binding;
  readonly object?: StoredObject;
  readonly requiresReplace?: readonly Path[];
  readonly plannedPrivate?: string;
  readonly importId?: string;
  readonly triggered?: boolean;
  readonly reinstates?: PlannedNode["reinstates"];
  /** Why a rollback leaves the object as it is. Empty if nothing about it has changed. */
  readonly left?: readonly Difference[];
  /** The files that it names whose content is not what the last apply left. */
  readonly changedFiles?: readonly string[];
}

export interface Outcome extends Visit, Decision {}

/** Spelt out, so that all outcomes have one shape: a plan reads each of them many times. */
export function outcomeOf(visit: Visit, decision: Decision): Outcome {
  return {
    node: visit.node,
    edges: visit.edges,
    dependencies: visit.dependencies,
    record: visit.record,
    setup: visit.setup,
    age: visit.age,
    secretParts: visit.secretParts,
    warnings: visit.warnings,
    work: decision.work,
    value: decision.value,
    skipped: decision.skipped,
    waitsFor: decision.waitsFor,
    unopened: decision.unopened,
    causes: decision.causes,
    binding: decision.binding,
    object: decision.object,
    requiresReplace: decision.requiresReplace,
    plannedPrivate: decision.plannedPrivate,
    importId: decision.importId,
    triggered: decision.triggered,
    reinstates: decision.reinstates,
    left: decision.left,
    changedFiles: decision.changedFiles,
  } satisfies Record<keyof Outcome, unknown>;
}

/** What a reader needs to know of a node or a group. */
export interface Standing {
  /** Something in it changes, or becomes known, at apply. */
  readonly pending: boolean;
  /** Something in it cannot be planned until these have been applied. */
  readonly waitsFor: readonly Address[];
}
