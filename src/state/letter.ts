// The form in which the outcome of a call waits in the outbox.
import { parseFields } from "../log/files.ts";
import type { Runner } from "../log/runner.ts";
import { isCount, isFlag, isText, listOf, oneOf, optional, withFields, type Check } from "../log/shape.ts";
import { decodeObject, encodeObject, type EncodedObject } from "./codec.ts";
import type { CallFailed, Fact, ObjectDestroyed, ObjectRecorded } from "./events.ts";
import type { TransactionId } from "./record.ts";

export type Outcome = ObjectRecorded | ObjectDestroyed | CallFailed;
type EncodedOutcome =
  | Exclude<Outcome, ObjectRecorded>
  | (Omit<ObjectRecorded, "object"> & { object: EncodedObject });

const CALLS = ["create", "update", "replace"];

/** The first line of a file in the outbox. Each further line names a transaction that has tried to deliver it. */
export interface Letter {
  readonly lineage: string | undefined;
  readonly txn: TransactionId;
  readonly address: string;
  /** The head of the log, and the record's revision, before the first attempt to record it. */
  readonly after: number;
  readonly revision: number;
  /** JSON, sealed if the state is. */
  readonly outcome: string;
  readonly isSealed: boolean;
  /** The process that is still trying. */
  readonly runner?: Runner;
}

export function isLetter(value: unknown): value is Letter {
  return withFields({
    lineage: isText,
    txn: isText,
    address: isText,
    after: (after) => isCount(after) && Number(after) > 0,
    revision: isCount,
    outcome: isText,
    isSealed: isFlag,
    runner: optional(withFields({ machine: isText, pid: isCount })),
  })(value);
}

export function isOutcome(fact: Fact): fact is Outcome {
  if (fact.type === "ObjectRecorded") return CALLS.includes(fact.action);
  return fact.type === "ObjectDestroyed" || fact.type === "CallFailed";
}

export function encodeOutcome(outcome: Outcome): string {
  return JSON.stringify("object" in outcome ? { ...outcome, object: encodeObject(outcome.object) } : outcome);
}

/** Undefined for any text that `encodeOutcome` does not give. */
export function decodeOutcome(text: string): Outcome | undefined {
  const encoded = parseFields(text);
  if (!isEncodedOutcome(encoded)) return undefined;
  if (!("object" in encoded)) return encoded;
  try {
    return { ...encoded, object: decodeObject(encoded.object) };
  } catch {
    return undefined;
  }
}

function isEncodedOutcome(value: unknown): value is EncodedOutcome {
  const shapes: readonly Record<string, Check>[] = [
    { type: oneOf("ObjectDestroyed") },
    { type: oneOf("CallFailed"), message: (message: unknown) => typeof message === "string" },
    {
      type: oneOf("ObjectRecorded"),
      action: oneOf(...CALLS),
      revision: isCount,
      generation: isText,
      binding: withFields({
        mode: oneOf("managed"),
        type: isText,
        provider: isText,
        dependencies: listOf(isText),
      }),
      object: withFields({ schemaVersion: isCount, attributes: Array.isArray }),
    },
  ];
  return shapes.some((shape) => withFields({ address: isText, ...shape })(value));
}
