import { formatDuration } from "../model/duration.ts";
import type { Document } from "../model/json.ts";
import { formatPath, type MarkedValue } from "../model/path.ts";
import { counted } from "../model/text.ts";
import type { TransactionStatus } from "../model/transaction.ts";
import type {
  AttributeOrigin,
  Claim,
  RecordChange,
  Repair,
  Replay,
  TransactionHead,
  TransactionRecord,
} from "../state/history.ts";
import type { Secrecy } from "./mask.ts";
import { placeIn } from "./places.ts";
import { columns, oneLine, toned, warningLine, type Line, type Tone } from "./text.ts";
import { formatAge, formatTime } from "./time.ts";
import { compactValue } from "./value.ts";

const STATUS_TONES: Readonly<Record<TransactionStatus, Tone>> = {
  planned: "faint",
  running: "read",
  applied: "add",
  rejected: "change",
  failed: "remove",
  interrupted: "remove",
};

function transactionHeading({ id, kind, status, isWaiting, started, finished }: TransactionRecord): Line {
  const took = finished === undefined ? "" : ` ${formatDuration(Date.parse(finished) - Date.parse(started))}`;
  return [
    toned("strong", id),
    `  ${kind.padEnd(8)} `,
    toned(STATUS_TONES[status], (isWaiting ? "waiting" : status).padEnd(9)),
    ` ${formatTime(started)}${took}`,
  ];
}

type Account = Pick<TransactionHead, "user" | "host">;

/** Nothing for what the reader ran on this machine outside git, where it would be the same line for every entry. */
function authorText(transaction: TransactionHead, reader: Account): string | undefined {
  const { user, host } = transaction;
  const commit = commitText(transaction);
  if (user === "" || (commit === undefined && user === reader.user && host === reader.host)) return undefined;
  return `by ${user}@${host}${commit === undefined ? "" : `, commit ${commit}`}`;
}

/** As `git describe --dirty` marks it. */
export function commitText({
  gitRevision,
  gitDirty,
}: Pick<TransactionHead, "gitRevision" | "gitDirty">): string | undefined {
  return gitRevision && gitRevision.slice(0, 12) + (gitDirty ? "-dirty" : "");
}

/** One entry of `state log`. */
export function transactionLines(
  transaction: TransactionRecord,
  errors: readonly string[],
  reader: Account,
): Line[] {
  const { command, actor, reason, summary, changes } = transaction;
  const author = authorText(transaction, reader);
  const details = [command, author, actor && `actor: ${actor}`, reason && `reason: ${reason}`, summary];
  return [
    transactionHeading(transaction),
    ...[
      ...details,
      ...changes.map(changeText),
      ...errors.map((error) => `error: ${error.replace(/\s*\n\s*/g, " ")}`),
    ].flatMap((text) => (text ? `    ${oneLine(text)}` : [])),
  ];
}

function changeText({ action, address, from, beforeRevision, afterRevision }: RecordChange): string {
  const origin = from === undefined ? "" : `  (from ${from})`;
  return `${action.padEnd(8)} ${address}  r${beforeRevision} -> r${afterRevision}${origin}`;
}

export function whoBegan({ actor, user, host }: TransactionHead): string {
  return actor || `${user}@${host}`;
}

export function causeOf({ action, transaction }: AttributeOrigin): string {
  if (action === "drift" || action === "gone") return "refresh";
  if (action === "import") return "import";
  if (transaction.kind === "rollback" || transaction.kind === "revert") return transaction.kind;
  return action === "restore" ? "repair" : "apply";
}

const BLAMED_WIDTH = 48;

export function blameLines(
  origins: readonly AttributeOrigin[],
  object: MarkedValue,
  secrecy: Secrecy,
): string[] {
  return columns(
    origins.map((origin) => {
      const { path, transaction, time } = origin;
      const { values, mask } = placeIn([object], path, secrecy);
      const text = compactValue(values[0] ?? null, mask);
      return [
        formatPath(path),
        transaction.id,
        formatTime(time),
        causeOf(origin),
        whoBegan(transaction),
        commitText(transaction) ?? "-",
        text.length > BLAMED_WIDTH ? `${text.slice(0, BLAMED_WIDTH - 3)}...` : text,
      ];
    }),
  );
}

export function blameDocument(origins: readonly AttributeOrigin[]): Document {
  return origins.map((origin) => ({
    attribute: formatPath(origin.path),
    txn: origin.transaction.id,
    time: origin.time,
    seq: origin.seq,
    revision: origin.revision,
    by: causeOf(origin),
    action: origin.action,
    user: origin.transaction.user,
    actor: origin.transaction.actor,
    reason: origin.transaction.reason,
    git_revision: origin.transaction.gitRevision,
    git_dirty: origin.transaction.gitDirty,
  }));
}

export function claimLines(claims: readonly Claim[], now: number): string[] {
  return columns(
    claims.map(({ address, access, holder, pid, renewed, stale }) => [
      address,
      access,
      `${holder.kind} ${holder.id}`,
      `by ${whoBegan(holder)} (pid ${pid})`,
      `renewed ${formatAge(renewed, now)}`,
      stale ? "[stale]" : "",
    ]),
  );
}

export function claimDocument({ address, access, holder, pid, renewed, stale }: Claim): Document {
  const { id, kind, user, host, actor, started } = holder;
  return { addr: address, access, txn: id, kind, user, host, pid, actor, started, renewed, stale };
}

export function replayLines({ transactions, fingerprint, seq }: Replay): string[] {
  const rows = transactions.map((each) => [each.id, each.kind, each.status, each.fingerprint, each.summary]);
  return [...columns(rows), `Replayed ${counted(seq, "event")}. Fingerprint: ${fingerprint}`];
}

export function repairLines({ problems, keptAside, keptEvents, lost, restored, warnings }: Repair): Line[] {
  if (problems.length === 0) return ["Nothing to repair: the state is whole."];
  return [
    "Found:",
    ...problems.map((problem) => `  - ${problem}`),
    ...(keptAside === undefined ? [] : [`The damaged log is kept in ${keptAside}.`]),
    `Kept ${counted(keptEvents, "event")}.`,
    lost ? `Lost the history in events ${lost.from} to ${lost.to}.` : "No history was lost.",
    ...(restored.length > 0
      ? [`Restored ${counted(restored.length, "record")}: ${restored.join(", ")}`]
      : []),
    ...warnings.map(warningLine),
    [toned("success", "Repaired.")],
  ];
}

export function repairDocument({
  problems,
  keptAside,
  keptEvents,
  lost,
  restored,
  warnings,
}: Repair): Document {
  return { problems, kept_aside: keptAside, kept_events: keptEvents, lost, restored, warnings };
}
