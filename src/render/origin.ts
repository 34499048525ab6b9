// Says where a change comes from.
import type { Origin, Undone } from "../model/change.ts";
import { formatTime } from "./time.ts";

const PHRASES = { edit: "edit", drift: "repairs drift", rollback: "goes back", other: "no edit or drift" };

export function originText(origin: Origin): string {
  return origin.kind === "undo" ? `undoes ${undoneText(origin.undone)}` : PHRASES[origin.kind];
}

export function undoneText({ kind, txn, who, when }: Undone): string {
  return `the ${kind} by ${who} at ${formatTime(when)}, transaction ${txn}`;
}
