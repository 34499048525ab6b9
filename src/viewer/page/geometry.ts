export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Rect extends Point, Size {}

/** The axis along which arrows mostly run. */
export type Flow = "x" | "y";

/** Width over height: of a screen, and of rows, which are flatter because groups stack. */
const [SCREEN, ROWS] = [1.6, 2.2];

/** How far arrows keep from a corner. */
const CORNER: Point = { x: 60, y: 24 };

/** Grows as the drawing has to shrink to fit a screen. */
export function bulk({ width, height }: Size, aspect = SCREEN): number {
  return Math.max(width / aspect, height);
}

export function moved<Shape extends Point>(shape: Shape, by: Point): Shape {
  return { ...shape, x: shape.x + by.x, y: shape.y + by.y };
}

export function centreOf({ x, y, width, height }: Rect): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

/** Where an arrow leaves `rect` on its way to `target`: on a card's middle, or anywhere along a large box. */
export function portOf(rect: Rect, target: Point, flow: Flow): Point {
  const centre = centreOf(rect);
  const side = (axis: Flow, extent: number): number =>
    centre[axis] + (target[axis] < centre[axis] ? -extent : extent) / 2;
  const near = (axis: Flow, extent: number): number => {
    const play = Math.max(0, extent / 2 - CORNER[axis]);
    return Math.max(centre[axis] - play, Math.min(centre[axis] + play, target[axis]));
  };
  return flow === "x"
    ? { x: side("x", rect.width), y: near("y", rect.height) }
    : { x: near("x", rect.width), y: side("y", rect.height) };
}

/** The two ends of an arrow with nothing in its way. It is straight where the boxes face each other. */
export function portsBetween(source: Rect, target: Rect, flow: Flow): [Point, Point] {
  const [from, to] = [portOf(source, centreOf(target), flow), portOf(target, centreOf(source), flow)];
  const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  return [portOf(source, middle, flow), portOf(target, middle, flow)];
}

/** An SVG path that passes each point in the direction of the flow. */
export function curve(points: readonly Point[], flow: Flow): string {
  const spell = ({ x, y }: Point): string => `${Math.round(x)} ${Math.round(y)}`;
  return points
    .map((point, index) => {
      const last = points[index - 1];
      if (!last) return `M${spell(point)}`;
      if (spell(last) === spell(point)) return "";
      const middle = { [flow]: (last[flow] + point[flow]) / 2 };
      return `C${spell({ ...last, ...middle })} ${spell({ ...point, ...middle })} ${spell(point)}`;
    })
    .join("");
}

/** Puts the parts in rows, in their order, at the row length that fits a screen best. */
export function packed<Part extends Size>(
  parts: readonly Part[],
  gap: number,
): Size & { places: [Part, Point][] } {
  const within = (limit: number): Size & { places: [Part, Point][] } => {
    let [x, y, width, height] = [0, 0, 0, 0];
    const places = parts.map((part): [Part, Point] => {
      if (x > 0 && x + part.width > limit) [x, y] = [0, height + gap];
      const place = { x, y };
      [width, height] = [Math.max(width, x + part.width), Math.max(height, y + part.height)];
      x += part.width + gap;
      return [part, place];
    });
    return { width, height, places };
  };
  const widest = Math.max(0, ...parts.map(({ width }) => width));
  let [best, limit] = [within(widest), 0];
  for (const { width } of parts) {
    const candidate = within(Math.max(widest, (limit += width + gap)));
    if (bulk(candidate, ROWS) < bulk(best, ROWS)) best = candidate;
  }
  return best;
}
