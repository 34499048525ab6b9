import type { Address } from "../model/address.ts";

/** What the engine reports while it works. It never holds a sensitive value. */
export type Progress = StepProgress | Note | ApplyStarted;

export type StepKind = "refresh" | "read" | "open" | "call" | "create" | "update" | "replace" | "destroy";

export interface StepProgress {
  readonly kind: StepKind;
  readonly phase: "start" | "done" | "skip" | "error";
  readonly address: Address;
  /** Which half of a replacement starts. A replacement has two starts and one end. */
  readonly part?: "destroy" | "create" | "destroy-previous";
  /** The object's `id` attribute. */
  readonly id?: string;
  readonly elapsedMs?: number;
  readonly message?: string;
}

/** A line of its own, such as `moved to NEW` or a wait for a claim. */
export interface Note {
  readonly kind: "note" | "lock";
  readonly phase: "start" | "done";
  readonly address?: Address;
  readonly message: string;
}

export interface ApplyStarted {
  readonly kind: "apply";
  readonly phase: "start";
  /** How many creates, updates, replacements and destroys will end if all goes well. */
  readonly total: number;
}
