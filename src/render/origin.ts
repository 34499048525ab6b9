// Says where a change comes from, and why one is held back.
import type { Hold, Origin, Undone } from "../model/change.ts";
import type { Document } from "../model/json.ts";
import { formatTime } from "./time.ts";

const PHRASES = { edit: "edit", drift: "repairs drift", rollback: "goes back", other: "no edit or drift" };

export function originText(origin: Origin): string {
  return origin.kind === "undo" ? `undoes ${undoneText(origin.undone)}` : PHRASES[origin.kind];
}

export function holdText({ address, undone, follows }: Hold): string {
  if (follows) return `${address || "the top level"} is held back too`;
  return `${address} is held back, since ${undone ? `it would undo ${undoneText(undone)}` : "its create is in doubt"}`;
}

export function undoneText({ kind, txn, who, when }: Undone): string {
  return `the ${kind} by ${who} at ${formatTime(when)}, transaction ${txn}`;
}

export function originDocument(origin: Origin): Record<string, Document | undefined> {
  if (origin.kind !== "undo") return { origin: origin.kind };
  return { origin: origin.kind, undoes: { ...origin.undone }, needs_redo: origin.needsRedo };
}

export function holdDocument({ address, undone, follows }: Hold): Document {
  return {
    addr: address,
    reason: undone ? "undo" : follows ? "dependency" : "doubt",
    undoes: undone && { ...undone },
  };
}
