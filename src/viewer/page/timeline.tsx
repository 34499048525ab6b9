import type { TargetedPointerEvent, VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Run, Scene, Timeline } from "../wire.ts";
import { useKeys } from "./keys.ts";
import { Counts, countsOf, spellCount, spellTally } from "./marks.tsx";
import { shortId } from "./parts.tsx";
import { useSize } from "./size.ts";
import type { Go, View } from "./view.ts";

/** The transactions on the timeline, and the positions of its handles among them. */
export interface Track {
  readonly stops: readonly Run[];
  readonly at: number;
  readonly from: number | undefined;
}

type Handle = "at" | "from";

const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

/** In pixels: the room that a stop's words take, and each character of its counts. */
const [LABEL_WIDTH, DIGIT_WIDTH] = [112, 7];
const [LOWEST_BAR, HIGHEST_BAR] = [6, 34];

/** A link may name a point in any way that commands take, and then only the scene can place it. */
export function trackOf({ runs }: Timeline, view: View, scene: Scene | undefined): Track {
  const stops = runs.filter(({ id, quiet }) => !quiet || view.quiet || id === view.at || id === view.from);
  const place = (rev: string, point = Infinity): number => {
    const named = stops.findIndex(({ id }) => id === rev);
    return named >= 0
      ? named
      : Math.max(
          0,
          stops.findLastIndex(({ last }) => last <= point),
        );
  };
  const latest = stops.findLastIndex(({ quiet }) => !quiet);
  return {
    stops,
    at: view.at === undefined ? Math.max(0, latest) : place(view.at, scene?.to),
    from: view.from === undefined ? undefined : place(view.from, scene?.from),
  };
}

interface TimelineProps {
  readonly track: Track;
  readonly view: View;
  readonly go: Go;
  /** Absent if the timeline reaches back to the start. */
  readonly onEarlier: (() => void) | undefined;
}

export function TimelineBar({ track, view, go, onEarlier }: TimelineProps): VNode {
  const { stops, at, from } = track;
  const rail = useRef<HTMLDivElement>(null);
  const stopWidth = useSize(rail).width / stops.length;
  const dragged = useRef<Handle>(undefined);
  const move = (handle: Handle, index: number, how?: "replace"): void => {
    const stop = stops[Math.max(0, Math.min(index, stops.length - 1))];
    // A handle at the end follows whatever comes next.
    const isPresent = handle === "at" && stop === stops.at(-1) && !stop?.quiet;
    if (stop) go({ [handle]: isPresent ? undefined : stop.id, plan: undefined }, how);
  };
  const compare = (): void =>
    from === undefined ? move("from", at > 0 ? at - 1 : 1) : go({ from: undefined });
  const step = (by: number): void => {
    const isOnFrom = from !== undefined && document.activeElement?.matches(".handle.from");
    move(isOnFrom ? "from" : "at", (isOnFrom ? from : at) + by, "replace");
  };
  useKeys({
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    "Shift+ArrowLeft": () => move("from", (from ?? at) - 1, "replace"),
    "Shift+ArrowRight": () => move("from", (from ?? at) + 1, "replace"),
    Home: () => step(-Infinity),
    End: () => step(Infinity),
    c: compare,
  });

  const indexAt = ({ currentTarget, clientX }: TargetedPointerEvent<HTMLElement>): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.floor(((clientX - left) / width) * stops.length);
  };
  const grab = (event: TargetedPointerEvent<HTMLElement>): void => {
    if (event.button !== 0) return;
    const index = indexAt(event);
    const isNearerFrom = from !== undefined && Math.abs(index - from) < Math.abs(index - at);
    dragged.current = event.shiftKey || isNearerFrom ? "from" : "at";
    event.currentTarget.setPointerCapture(event.pointerId);
    move(dragged.current, index);
  };
  const share = (count: number): string => `${(count / stops.length) * 100}%`;
  const handle = (name: Handle, index: number): VNode => (
    <div
      class={`handle ${name}`}
      style={{ left: share(index + 0.5) }}
      role="slider"
      tabIndex={0}
      aria-label={name === "at" ? "Point in history" : "Point to compare with"}
      aria-valuemin={1}
      aria-valuemax={stops.length}
      aria-valuenow={index + 1}
      aria-valuetext={stops[index] && describe(stops[index])}
    />
  );
  const busiest = stops.reduce((most, run) => Math.max(most, weightOf(run)), 1);
  const labelEvery = Math.ceil(LABEL_WIDTH / stopWidth);
  // Each label stands in the middle of its share of the stops, and the shares are counted from the latest.
  const isLabelled = (index: number): boolean =>
    (stops.length - 1 - index) % labelEvery === labelEvery >> 1 && index >= labelEvery >> 1;
  const isLive = stops.some(({ status }) => status === "running");
  return (
    <footer>
      <div class="controls">
        <div class="buttons">
          <button aria-pressed={from !== undefined} disabled={stops.length < 2} onClick={compare}>
            Compare
          </button>
          <button
            class={isLive ? "live" : undefined}
            aria-pressed={view.at === undefined && view.plan === undefined}
            onClick={() => go({ at: undefined, plan: undefined })}
          >
            {isLive ? "Live" : "Now"}
          </button>
        </div>
        <label>
          <input
            type="checkbox"
            checked={Boolean(view.quiet)}
            onChange={() => go({ quiet: view.quiet ? "" : "1" })}
          />
          Runs with no change
        </label>
        {onEarlier && (
          <button class="link" onClick={onEarlier}>
            Load earlier runs
          </button>
        )}
      </div>
      <div
        class="track"
        ref={rail}
        onPointerDown={grab}
        onPointerMove={(event) => dragged.current && move(dragged.current, indexAt(event), "replace")}
        onLostPointerCapture={() => (dragged.current = undefined)}
      >
        {from !== undefined && (
          <div
            class="between"
            style={{ left: share(Math.min(at, from) + 0.5), width: share(Math.abs(at - from)) }}
          />
        )}
        {stops.map((run, index) => (
          <Stop key={run.id} run={run} busiest={busiest} width={stopWidth} isLabelled={isLabelled(index)} />
        ))}
        {from !== undefined && handle("from", from)}
        {stops.length > 0 && handle("at", at)}
      </div>
    </footer>
  );
}

function weightOf({ tally }: Run): number {
  return countsOf(tally).reduce((sum, [, count]) => sum + count, 0);
}

function describe({ kind, id, status, who, tally, reason }: Run): string {
  return [`${kind} ${shortId(id)} by ${who}`, status, spellTally(tally), reason].filter(Boolean).join(", ");
}

function Stop({
  run,
  busiest,
  width,
  isLabelled,
}: {
  readonly run: Run;
  readonly busiest: number;
  readonly width: number;
  readonly isLabelled: boolean;
}): VNode {
  const height = LOWEST_BAR + ((HIGHEST_BAR - LOWEST_BAR) * Math.log1p(weightOf(run))) / Math.log1p(busiest);
  const digits = countsOf(run.tally).reduce((sum, [, count]) => sum + spellCount(count).length + 2, 0);
  const ending = ["failed", "interrupted", "waiting"].includes(run.status) ? ` ${run.status}` : "";
  return (
    <div class="stop" title={describe(run)} data-status={run.status}>
      <span class="column">
        {digits * DIGIT_WIDTH <= width && <Counts tally={run.tally} />}
        <span class="bar" style={{ height: `${height}px` }}>
          {countsOf(run.tally).map(([mark, count]) => (
            <i data-mark={mark} style={{ flexGrow: count }} />
          ))}
        </span>
      </span>
      <span class="dot" />
      {isLabelled && (
        <span class="label">
          <strong>{run.tags[0] === undefined ? run.kind + ending : <mark>{run.tags[0]}</mark>}</strong>
          {DAY_AND_TIME.format(new Date(run.started))}
        </span>
      )}
    </div>
  );
}
