import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform, type D3ZoomEvent } from "d3-zoom";
import type { ComponentChildren, CSSProperties, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { centreOf, type Rect, type Size } from "./geometry.ts";
import { useKeys } from "./keys.ts";
import { useSize } from "./size.ts";

interface CanvasProps {
  readonly size: Size;
  /** What to keep in sight. */
  readonly focus?: Rect;
  /** Whether to draw the focus large enough to read with ease, at the cost of the rest. */
  readonly isCloseUp?: boolean;
  readonly onBlank?: () => void;
  readonly children: ComponentChildren;
}

const MARGIN = { x: 28, y: 20 };
const [SMALLEST, LEGIBLE, CLOSE, LARGEST_FIT, LARGEST] = [0.05, 0.5, 0.8, 1.2, 2.5];
const STEP = 1.3;

export function placed({ x, y, width, height }: Rect): CSSProperties {
  return { transform: `translate(${x}px, ${y}px)`, width: `${width}px`, height: `${height}px` };
}

/** A surface to pan and zoom. It fits its content by itself until the user takes over. */
export function Canvas({ size, focus, isCloseUp, onBlank, children }: CanvasProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const world = useRef<HTMLDivElement>(null);
  const room = useSize(frame);
  const isSteered = useRef(false);
  const behaviour = useMemo(
    () =>
      zoom<HTMLDivElement, unknown>()
        .scaleExtent([SMALLEST, LARGEST])
        .clickDistance(4)
        .on("zoom", ({ transform: { x, y, k }, sourceEvent }: D3ZoomEvent<HTMLDivElement, unknown>) => {
          if (!world.current) return;
          isSteered.current ||= Boolean(sourceEvent);
          world.current.classList.toggle("gliding", !sourceEvent && world.current.style.transform !== "");
          world.current.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
        }),
    [],
  );

  const fit = (least: number): void => {
    if (!frame.current) return;
    const { clientWidth: width, clientHeight: height } = frame.current;
    const whole = Math.min((width - 2 * MARGIN.x) / size.width, (height - 2 * MARGIN.y) / size.height);
    const k = Math.max(least, Math.min(whole, LARGEST_FIT));
    const centre = focus ? centreOf(focus) : { x: size.width / 2, y: 0 };
    const offset = (length: number, extent: number, wanted: number, margin: number): number =>
      extent * k <= length - 2 * margin + 1
        ? (length - extent * k) / 2
        : Math.min(margin, Math.max(length - margin - extent * k, length / 2 - wanted * k));
    const [x, y] = [
      offset(width, size.width, centre.x, MARGIN.x),
      offset(height, size.height, centre.y, MARGIN.y),
    ];
    behaviour.transform(select(frame.current), zoomIdentity.translate(x, y).scale(k));
  };
  const reveal = (): void => {
    if (!frame.current || !focus) return;
    const { x, y } = centreOf(focus);
    const [left, top] = zoomTransform(frame.current).apply([x, y]);
    const isInSight =
      left > 0 && left < frame.current.clientWidth && top > 0 && top < frame.current.clientHeight;
    if (!isInSight) behaviour.translateTo(select(frame.current), x, y);
  };
  const scale = (factor: number): void => {
    isSteered.current = true;
    if (frame.current) behaviour.scaleBy(select(frame.current), factor);
  };
  const fitAll = (): void => {
    isSteered.current = false;
    fit(SMALLEST);
  };

  useLayoutEffect(() => {
    if (frame.current) select(frame.current).call(behaviour).on("dblclick.zoom", null);
  }, [behaviour]);
  useLayoutEffect(() => {
    if (isSteered.current) reveal();
    else fit(focus && isCloseUp ? CLOSE : LEGIBLE);
  }, [room, size.width, size.height, focus?.x, focus?.y]);
  useKeys({ f: fitAll, "+": () => scale(STEP), "=": () => scale(STEP), "-": () => scale(1 / STEP) });

  return (
    <>
      <div class="canvas" ref={frame} onClick={({ target }) => target === frame.current && onBlank?.()}>
        <div class="world" ref={world}>
          {children}
        </div>
      </div>
      <div class="zoom buttons">
        <button aria-label="Zoom out" onClick={() => scale(1 / STEP)}>
          −
        </button>
        <button onClick={fitAll}>Fit</button>
        <button aria-label="Zoom in" onClick={() => scale(STEP)}>
          +
        </button>
      </div>
    </>
  );
}

/** A layer for paths of the class `arrow`. */
export function Arrows({ children }: { readonly children: ComponentChildren }): VNode {
  return (
    <svg class="arrows" aria-hidden="true">
      {["head", "lit-head"].map((id) => (
        <marker
          id={id}
          viewBox="0 0 8 8"
          refX="7.5"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0.5L8 4L0 7.5z" />
        </marker>
      ))}
      {children}
    </svg>
  );
}
