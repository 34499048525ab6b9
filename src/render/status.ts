import type { Address } from "../model/address.ts";
import { mayHaveActed, waysOut } from "../model/doubt.ts";
import { unlessEmpty, type Document } from "../model/json.ts";
import { byText, counted } from "../model/text.ts";
import type { Departure } from "../state/departures.ts";
import type { LogStatus, StrayObject, WorkflowState } from "../state/history.ts";
import type { Doubt, ResourceRecord } from "../state/record.ts";
import type { State } from "../state/store.ts";
import { claimDocument, claimLines, whoBegan } from "./history.ts";
import { undoneText } from "./origin.ts";
import { oneLine, paragraphs, toned, type Line, type Tone } from "./text.ts";
import { formatAge } from "./time.ts";

export interface Status extends LogStatus {
  readonly state: State;
  /** How the working files differ from the last applied ones, such as `main.cue changed`. Absent if none were. */
  readonly edits?: readonly string[];
  /** The parts that are not as the working files say, whatever the last complete apply had. */
  readonly behind: readonly Pick<Departure, "by" | "addresses">[];
  /** Whole command lines. */
  readonly next: readonly string[];
}

const MOST_NAMED = 10;

const TONES: Partial<Record<WorkflowState, Tone>> = {
  applied: "success",
  applying: "read",
  interrupted: "error",
};

/** The records that the next plan cannot skip, and the objects that wait to be destroyed. */
function marksOf({ records, deposed }: State): { readonly addr: Address; readonly mark: string }[] {
  const markOf = ({ gone, driftedAt, tainted }: ResourceRecord): string[] => [
    ...(gone ? ["gone"] : driftedAt ? ["drifted"] : []),
    ...(tainted ? ["tainted"] : []),
  ];
  return [
    ...[...records.values()].flatMap((record) =>
      markOf(record).map((mark) => ({ addr: record.address, mark })),
    ),
    ...[...deposed].flatMap(([addr, objects]) => (objects.length > 0 ? { addr, mark: "deposed" } : [])),
  ].sort((a, b) => byText(a.addr, b.addr));
}

/** A call that a live run has in flight is not in doubt. */
function callsOf({ state, claims }: Status): { readonly running: Doubt[]; readonly inDoubt: Doubt[] } {
  const live = new Set(claims.flatMap(({ holder, stale }) => (stale ? [] : holder.id)));
  const calls = [...state.doubts.values()].flat().sort((a, b) => byText(a.address, b.address));
  return {
    running: calls.filter(({ txn }) => live.has(txn)),
    inDoubt: calls.filter((call) => !live.has(call.txn) && mayHaveActed(call)),
  };
}

function doubtLines({ address, call, type, txn }: Doubt, { records }: State): string[] {
  const line = `${address}: its ${call} was started by ${txn} and has no recorded outcome`;
  return call === "create" ? [line, `  ${waysOut({ address, type }, records.get(address))}`] : [line];
}

function strayLine({ address, outcome, type, id, txn }: StrayObject): string {
  const object = `${type ?? "object"}${id === undefined ? "" : ` [id=${oneLine(id)}]`}`;
  return `${address}: ${txn} ${outcome === "destroyed" ? "destroyed" : "left"} this ${object} after it had lost its claim`;
}

/** Undefined until there is an apply to compare the files with. */
function isAhead({ edits, behind }: Status): boolean | undefined {
  return behind.length > 0 || (edits && edits.length > 0);
}

function sourcesText({ edits, behind }: Status): string | undefined {
  if (edits?.length) return `ahead of what was last applied: ${edits.join(", ")}`;
  if (behind.length > 0)
    return `ahead of ${counted(behind.flatMap(({ addresses }) => addresses).length, "resource")}`;
  return edits && "unchanged since the last apply";
}

function partLine({ addresses, by }: Status["behind"][number]): string {
  const others = addresses.length > MOST_NAMED ? ` and ${addresses.length - MOST_NAMED} more` : "";
  return oneLine(`${addresses.slice(0, MOST_NAMED).join(", ")}${others}: last changed in ${undoneText(by)}`);
}

export function statusLines(status: Status, now: number): Line[] {
  const { workflow, fingerprint, sealed, inBucket, lastApply, state, behind, claims, strays, next } = status;
  const fact = (label: string, ...text: Exclude<Line, string>): Line => [`${label}:`.padEnd(13), ...text];
  const section = (title: string, lines: readonly string[]): Line[] =>
    lines.length > 0 ? [[toned("strong", `${title}:`)], ...lines.map((line) => `  ${line}`)] : [];
  const { running, inDoubt } = callsOf(status);
  const sealing = sealed
    ? ", sealed"
    : inBucket && state.lineage !== undefined
      ? ", not sealed: all who can read the bucket can read its secrets"
      : "";
  const facts = [
    fact("State", toned(TONES[workflow] ?? "strong", workflow)),
    fact("Fingerprint", fingerprint),
    fact(
      "Recorded",
      `${counted(state.records.size, "record")}, ${counted(state.outputs.size, "output")}${sealing}`,
    ),
  ];
  if (lastApply) {
    const { id, kind, status: outcome, started, summary } = lastApply;
    facts.push(
      fact(
        "Last apply",
        oneLine(`${id} (${kind}, ${outcome}) ${formatAge(started, now)} by ${whoBegan(lastApply)}`),
      ),
    );
    if (summary) facts.push(" ".repeat(13) + summary);
  }
  const sources = sourcesText(status);
  if (sources) facts.push(fact("Sources", isAhead(status) ? toned("change", sources) : sources));
  return paragraphs([
    facts,
    section("Behind the files", behind.map(partLine)),
    section(
      "Running",
      running.map(({ address, call, since }) => `${address}: ${call} started ${formatAge(since, now)}`),
    ),
    section(
      "In doubt",
      inDoubt.flatMap((doubt) => doubtLines(doubt, state)),
    ),
    section(
      "Marked",
      marksOf(state).map(({ addr, mark }) => `${addr}: ${mark}`),
    ),
    section("Stray objects", strays.map(strayLine)),
    section("Claims", claimLines(claims, now)),
    section("Next", next),
  ]);
}

export function statusDocument(status: Status, lastApply: Document | undefined): Document {
  const { running, inDoubt } = callsOf(status);
  const call = ({ address, call: action, type, deposed, txn, since }: Doubt): Document => ({
    addr: address,
    call: action,
    type,
    deposed,
    txn,
    since,
  });
  return {
    state: status.workflow,
    fingerprint: status.fingerprint,
    sealed: status.sealed,
    records: status.state.records.size,
    outputs: status.state.outputs.size,
    last_apply: lastApply ?? null,
    sources_changed: isAhead(status),
    source_changes: status.edits,
    behind: unlessEmpty(status.behind.map(({ addresses, by }) => ({ addrs: addresses, ...by }))),
    marks: marksOf(status.state),
    running: running.map(call),
    in_doubt: inDoubt.map(call),
    strays: status.strays.map(({ address, outcome, type, id, txn, time }) => ({
      addr: address,
      outcome,
      type,
      id,
      txn,
      time,
    })),
    claims: status.claims.map(claimDocument),
    next: status.next,
  };
}
