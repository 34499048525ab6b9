// Says where a rollback or a revert goes.
import type { TransactionRecord } from "../state/history.ts";
import { oneLine, toned, type Line } from "./text.ts";
import { formatTime } from "./time.ts";

/** `change` is the one that is returned to or reverted. */
export function destinationLine(kind: "rollback" | "revert", change: TransactionRecord | undefined): Line {
  if (!change) return "Rolling back to before the first change.";
  return [
    kind === "rollback" ? "Rolling back to " : "Reverting ",
    toned("strong", change.id),
    `, applied ${formatTime(change.started)} by "${oneLine(change.command)}".`,
  ];
}
