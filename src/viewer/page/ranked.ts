import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";
import {
  centreOf,
  moved,
  portOf,
  portsBetween,
  type Flow,
  type Point,
  type Rect,
  type Size,
} from "./geometry.ts";

/** Its ends are positions in the list of nodes. */
export interface Link {
  readonly from: number;
  readonly to: number;
  readonly label?: Size;
}

export interface Ranked extends Size {
  readonly flow: Flow;
  /** One for each node, and one for each link. */
  readonly rects: readonly Rect[];
  readonly routes: readonly { readonly points: readonly Point[]; readonly label: Point }[];
}

/** Lays a directed graph out in ranks, `gap` apart. */
export function ranked(nodes: readonly Size[], links: readonly Link[], flow: Flow, gap: number): Ranked {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: flow === "x" ? "LR" : "TB", nodesep: 16, edgesep: 16, ranksep: gap });
  nodes.forEach(({ width, height }, index) => graph.setNode(`n${index}`, { width, height }));
  links.forEach(({ from, to, label }, index) =>
    graph.setEdge(`n${from}`, `n${to}`, { ...label, labelpos: "c" }, `e${index}`),
  );
  layout(graph);
  const around = ({ x = 0, y = 0, width = 0, height = 0 }: Partial<Rect>): Rect => ({
    x: x - width / 2,
    y: y - height / 2,
    width,
    height,
  });
  const rectOf = (index: number): Rect => around(graph.node(`n${index}`));
  const edges = links.map(({ from, to, label }, index) => ({
    from,
    to,
    label,
    placed: graph.edge(`n${from}`, `n${to}`, `e${index}`),
  }));
  const rects = nodes.map((_, index) => rectOf(index));
  const labels = edges.flatMap(({ label, placed }) => (label ? [around(placed)] : []));
  const depths = depthsOf([...rects, ...labels], flow);
  const routes = edges.map(({ from, to, placed: { points = [], x = 0, y = 0 } }) => ({
    points: route(rectOf(from), points.slice(1, -1), rectOf(to), depths, flow),
    label: { x, y },
  }));
  return { flow, ...enclosed(rects, labels, routes) };
}

/** dagre's own bounds leave out the arrows that pass on the outside. */
function enclosed(
  rects: readonly Rect[],
  labels: readonly Rect[],
  routes: Ranked["routes"],
): Omit<Ranked, "flow"> {
  const corners = [
    ...[...rects, ...labels].flatMap((rect) => [rect, moved(rect, { x: rect.width, y: rect.height })]),
    ...routes.flatMap(({ points }) => points),
  ];
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const shift = { x: -Math.min(...xs), y: -Math.min(...ys) };
  return {
    width: Math.max(...xs) + shift.x,
    height: Math.max(...ys) + shift.y,
    rects: rects.map((rect) => moved(rect, shift)),
    routes: routes.map(({ points, label }) => ({
      points: points.map((point) => moved(point, shift)),
      label: moved(label, shift),
    })),
  };
}

/** How deep each rank is along the flow, by the position of its middle. */
function depthsOf(rects: readonly Rect[], flow: Flow): Map<number, number> {
  const depths = new Map<number, number>();
  for (const rect of rects) {
    const middle = Math.round(centreOf(rect)[flow]);
    depths.set(middle, Math.max(depths.get(middle) ?? 0, flow === "x" ? rect.width : rect.height));
  }
  return depths;
}

/** An arrow runs straight through each rank and bends only between two, where it can hit nothing. */
function route(
  source: Rect,
  via: readonly Point[],
  target: Rect,
  depths: ReadonlyMap<number, number>,
  flow: Flow,
): Point[] {
  const [from, to] = [centreOf(source)[flow], centreOf(target)[flow]];
  const edge = (point: Point, middle: number, side: -1 | 1): Point => ({
    ...point,
    [flow]: middle + (side * Math.sign(to - from) * (depths.get(Math.round(middle)) ?? 0)) / 2,
  });
  const crossings = via
    .filter((point) => depths.has(Math.round(point[flow])))
    .flatMap((point) => [edge(point, point[flow], -1), edge(point, point[flow], 1)]);
  const [first, last] = [crossings[0], crossings.at(-1)];
  const [start, end] =
    first && last
      ? [portOf(source, first, flow), portOf(target, last, flow)]
      : portsBetween(source, target, flow);
  return [start, edge(start, from, 1), ...crossings, edge(end, to, -1), end];
}
