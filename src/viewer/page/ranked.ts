import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";
import { portOf, portsBetween, type Flow, type Point, type Rect, type Size } from "./geometry.ts";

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

/** Lays a directed graph out in ranks. */
export function ranked(nodes: readonly Size[], links: readonly Link[], flow: Flow): Ranked {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({
    rankdir: flow === "x" ? "LR" : "TB",
    nodesep: 16,
    edgesep: 12,
    ranksep: flow === "x" ? 48 : 44,
  });
  nodes.forEach(({ width, height }, index) => graph.setNode(`n${index}`, { width, height }));
  links.forEach(({ from, to, label }, index) =>
    graph.setEdge(`n${from}`, `n${to}`, { ...label, labelpos: "c" }, `e${index}`),
  );
  layout(graph);
  const rectOf = (index: number): Rect => {
    const { x = 0, y = 0, width, height } = graph.node(`n${index}`);
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const routes = links.map(({ from, to, label }, index) => {
    const { points = [], x = 0, y = 0 } = graph.edge(`n${from}`, `n${to}`, `e${index}`);
    const [source, target] = [rectOf(from), rectOf(to)];
    const bends = points.slice(1, -1);
    const [first, last] = [bends[0], bends.at(-1)];
    // Between neighbouring ranks there is nothing to steer around.
    const isDirect = !first || !last || (bends.length === 1 && !label);
    return {
      points: isDirect
        ? portsBetween(source, target, flow)
        : [portOf(source, first, flow), ...bends, portOf(target, last, flow)],
      label: { x, y },
    };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { flow, width, height, rects: nodes.map((_, index) => rectOf(index)), routes };
}
