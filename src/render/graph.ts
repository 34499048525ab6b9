import type { Address } from "../model/address.ts";
import { byText } from "../model/text.ts";
import type { State } from "../state/store.ts";

type EdgePair = Readonly<Record<"from" | "to", Address>>;

/** Each reader with what it reads, sorted. */
export function edgesOf({ records }: State): EdgePair[] {
  return [...records.values()]
    .sort((a, b) => byText(a.address, b.address))
    .flatMap(({ address, dependencies }) => dependencies.toSorted().map((to) => ({ from: address, to })));
}

/** `READER -> READ` for each edge. */
export function graphLines(edges: readonly EdgePair[]): string[] {
  return edges.map(({ from, to }) => `${from} -> ${to}`);
}

/** A string for Graphviz, where a backslash would start an escape. */
export function dotString(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

export function graphDot(nodes: readonly Address[], edges: readonly EdgePair[]): string[] {
  return [
    "digraph pravo {",
    "  rankdir=RL;",
    "  node [shape=box];",
    ...nodes.map((node) => `  ${dotString(node)};`),
    ...edges.map(({ from, to }) => `  ${dotString(from)} -> ${dotString(to)};`),
    "}",
  ];
}
