import type { Progress, StepKind, StepProgress } from "../engine/progress.ts";
import type { Document } from "../model/json.ts";
import { inert, oneLine, toned, type Line } from "./text.ts";
import { formatDuration } from "../model/duration.ts";

/** How each kind of step starts and what its end is called. Without the latter it ends silently. */
const WORDS: Readonly<Record<StepKind, readonly [doing: string, done?: string]>> = {
  refresh: ["Refreshing state"],
  read: ["Reading", "Read"],
  open: ["Opening"],
  call: ["Calling"],
  create: ["Creating", "Creation"],
  update: ["Modifying", "Modifications"],
  replace: ["Replacing", "Replacement"],
  destroy: ["Destroying", "Destruction"],
};

const PARTS = {
  destroy: "Destroying",
  create: "Creating replacement",
  "destroy-previous": "Destroying previous instance",
} as const;

function doing({ kind, part }: StepProgress): string {
  return part ? PARTS[part] : WORDS[kind][0];
}

function idSuffix(id: string | undefined): string {
  return id ? ` [id=${oneLine(id)}]` : "";
}

function about(address: string | undefined, text: string): Line {
  return address ? [toned("strong", `${address}:`), ` ${text}`] : text;
}

/** The line that an event leaves in the output, if any. */
export function progressLine(event: Progress): Line | undefined {
  switch (event.kind) {
    case "apply":
      return undefined;
    case "note":
    case "lock":
      return about(event.address, event.message);
    default:
      return stepLine(event);
  }
}

function stepLine(step: StepProgress): Line | undefined {
  const { kind, phase, address, message } = step;
  // A function is pure and instant, and a root may call thousands.
  if (kind === "call") return undefined;
  if (phase === "start") return about(address, `${doing(step)}...${idSuffix(step.id)}`);
  const [, noun] = WORDS[kind];
  if (phase === "skip" || noun === undefined)
    return message && phase !== "error" ? about(address, message) : undefined;
  const took = `after ${formatDuration(step.elapsedMs ?? 0)}`;
  if (phase === "error")
    return [toned("strong", `${address}:`), " ", toned("remove", `${noun} failed ${took}`)];
  return about(address, `${noun} complete ${took}${kind === "destroy" ? "" : idSuffix(step.id)}`);
}

/** For a step that is taking long, where there is no terminal to show it live. */
export function stillLine(step: StepProgress, elapsedMs: number): Line {
  return about(step.address, `Still ${doing(step).toLowerCase()}... [${formatDuration(elapsedMs)} elapsed]`);
}

export interface Activity {
  readonly running: readonly { readonly step: StepProgress; readonly elapsedMs: number }[];
  /** Absent while planning. */
  readonly count?: { readonly done: number; readonly total: number };
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** The running work, in lines that fit a terminal of this size without wrapping or scrolling. */
export function liveLines({ running, count }: Activity, size: { columns: number; rows: number }): Line[] {
  const shown = running.slice(0, Math.max(1, size.rows - 4));
  const lines = shown.map(({ step, elapsedMs }): Line => {
    const frame = SPINNER.charAt(Math.floor(elapsedMs / 100) % SPINNER.length);
    const elapsed = ` ${formatDuration(elapsedMs)}`;
    const text = clip(`${step.address}: ${doing(step)}...`, size.columns - elapsed.length - 3);
    return [toned("read", frame), ` ${text}`, toned("faint", elapsed)];
  });
  const more = running.length > shown.length ? [`${running.length - shown.length} more running`] : [];
  const footer = [...(count ? [`${count.done}/${count.total} done`] : []), ...more].join(", ");
  return lines.length > 0 && footer
    ? [...lines, [toned("faint", clip(`  ${footer}`, size.columns - 1))]]
    : lines;
}

/** Drops the start, since an address ends in what tells it apart. Beyond ASCII, assumes the widest glyph. */
function clip(text: string, columns: number): string {
  const characters = Array.from(inert(text));
  let width = 1;
  const start = characters.findLastIndex((character) => (width += character > "~" ? 2 : 1) > columns);
  return start < 0 ? characters.join("") : `…${characters.slice(start + 1).join("")}`;
}

/** An event of `apply --json`. */
export function progressDocument(event: Progress, time: string, txn: string): Document {
  const { kind, phase } = event;
  if (event.kind === "apply") return { time, kind, phase, total: event.total, txn };
  const step = event.kind === "note" || event.kind === "lock" ? undefined : (event as StepProgress);
  return {
    time,
    kind,
    phase,
    addr: event.address,
    message: event.message ?? (step?.part && PARTS[step.part]),
    id: step?.id || undefined,
    elapsed_ms: step?.elapsedMs === undefined ? undefined : Math.round(step.elapsedMs),
    txn,
  };
}
