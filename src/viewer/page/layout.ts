// Each open group is laid out on its own, so the cost follows what is in view and not the size of the estate.
import { remembered } from "../../model/memo.ts";
import { bulk, moved, packed, type Flow, type Point, type Rect, type Size } from "./geometry.ts";
import { ranked, type Link } from "./ranked.ts";
import type { Group, Item } from "./tree.ts";

export interface Box extends Rect {
  readonly item: Item;
  readonly isOpen: boolean;
}

export interface Arrow {
  readonly id: string;
  readonly points: readonly Point[];
  readonly flow: Flow;
}

export interface Drawing extends Size {
  /** Each group comes before its members. */
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
  /** Outlines around members that share all their arrows. */
  readonly bundles: readonly Rect[];
}

const RESOURCE: Size = { width: 168, height: 46 };
const SHUT_GROUP: Size = { width: 200, height: 84 };
const [GAP, PADDING, HEADING, BUNDLE_PADDING] = [14, 14, 36, 8];
const RANK_GAP = 44;
const LEAST_BUNDLE = 4;

/** A graph of this bulk fits a screen as it is. */
const SMALL = 720;

/** Cards flow across and open groups, being wide, flow down, unless turning makes the graph this much smaller. */
const TURNING_GAIN = 1.5;

export function drawingOf(group: Group, open: ReadonlySet<string>): Drawing {
  const sets = bundled(group);
  const positions = new Map(sets.flatMap((set, index) => set.map((item) => [item, index] as const)));
  const successors = sets.map((set) => {
    const readers = set.flatMap((item) => [...(group.readers.get(item) ?? [])]);
    return new Set(readers.map((reader) => positions.get(reader) ?? 0));
  });
  thin(successors);
  const parts = sets.map((set) => {
    const drawn = set.map((item) => itemDrawing(item, open));
    return drawn.length > 1 ? outlined(inRows(drawn)) : inRows(drawn);
  });
  const islands = components(successors).map((members) => {
    const links = members.flatMap((member, from) =>
      [...(successors[member] ?? [])].map((next) => ({ from, to: members.indexOf(next) })),
    );
    const own = members.flatMap((member) => parts[member] ?? []);
    return { isLinked: links.length > 0, ...(links.length > 0 ? inRanks(own, links) : inRows(own)) };
  });
  return inRows(islands.sort((a, b) => Number(b.isLinked) - Number(a.isLinked)));
}

function itemDrawing(item: Item, open: ReadonlySet<string>): Drawing {
  const alone = (size: Size, isOpen: boolean): Drawing => ({
    ...size,
    boxes: [{ item, isOpen, x: 0, y: 0, ...size }],
    arrows: [],
    bundles: [],
  });
  if (item.kind === "resource") return alone(RESOURCE, false);
  if (!open.has(item.id)) return alone(SHUT_GROUP, false);
  const inner = drawingOf(item, open);
  const size = { width: inner.width + 2 * PADDING, height: inner.height + HEADING + PADDING };
  return joined(size, [
    [alone(size, true), { x: 0, y: 0 }],
    [inner, { x: PADDING, y: HEADING }],
  ]);
}

function outlined(inner: Drawing): Drawing {
  const size = { width: inner.width + 2 * BUNDLE_PADDING, height: inner.height + 2 * BUNDLE_PADDING };
  const drawing = joined(size, [[inner, { x: BUNDLE_PADDING, y: BUNDLE_PADDING }]]);
  return { ...drawing, bundles: [{ x: 0, y: 0, ...size }, ...drawing.bundles] };
}

function inRows(parts: readonly Drawing[]): Drawing {
  const { places, ...size } = packed(parts, GAP);
  return joined(size, places);
}

function inRanks(parts: readonly Drawing[], links: readonly Link[]): Drawing {
  const holdsGroups = parts.some(({ boxes }) => boxes[0]?.isOpen);
  const usual = ranked(parts, links, holdsGroups ? "y" : "x", RANK_GAP);
  const turned = bulk(usual) > SMALL && ranked(parts, links, holdsGroups ? "x" : "y", RANK_GAP);
  const { rects, routes, flow, ...size } =
    turned && bulk(turned) * TURNING_GAIN < bulk(usual) ? turned : usual;
  const drawing = joined(
    size,
    parts.map((part, index) => [part, rects[index] ?? { x: 0, y: 0 }]),
  );
  const arrows = links.map(({ from, to }, index) => ({
    id: JSON.stringify([from, to].map((end) => parts[end]?.boxes[0]?.item.id)),
    points: routes[index]?.points ?? [],
    flow,
  }));
  return { ...drawing, arrows: [...arrows, ...drawing.arrows] };
}

function joined({ width, height }: Size, places: readonly (readonly [Drawing, Point])[]): Drawing {
  return {
    width,
    height,
    boxes: places.flatMap(([{ boxes }, place]) => boxes.map((box) => moved(box, place))),
    bundles: places.flatMap(([{ bundles }, place]) => bundles.map((bundle) => moved(bundle, place))),
    arrows: places.flatMap(([{ arrows }, place]) =>
      arrows.map((arrow) => ({ ...arrow, points: arrow.points.map((point) => moved(point, place)) })),
    ),
  };
}

/** Members with the same arrows in and out go together, or thirty readers of one source would be one tall rank. */
function bundled({ members, readers }: Group): Item[][] {
  const alike = new Map<string, Item[]>();
  for (const item of members) {
    const relations = members.map(
      (other) => Number(readers.get(item)?.has(other) ?? 0) + 2 * Number(readers.get(other)?.has(item) ?? 0),
    );
    remembered(alike, relations.some(Boolean) ? relations.join("") : item.id, (): Item[] => []).push(item);
  }
  return [...alike.values()].flatMap((set) =>
    set.length < LEAST_BUNDLE ? set.map((item) => [item]) : [set],
  );
}

/** In a crowded graph, drops each arrow that a longer way implies. */
function thin(successors: readonly Set<number>[]): void {
  if (successors.reduce((sum, { size }) => sum + size, 0) <= 1.5 * successors.length) return;
  for (const targets of successors) {
    for (const target of Array.from(targets)) {
      targets.delete(target);
      const reached = new Set(targets);
      for (const node of reached) for (const next of successors[node] ?? []) reached.add(next);
      if (!reached.has(target)) targets.add(target);
    }
  }
}

function components(successors: readonly ReadonlySet<number>[]): number[][] {
  const left = new Set(successors.keys());
  const found: number[][] = [];
  for (const first of left) {
    const members = new Set([first]);
    for (const member of members) {
      left.delete(member);
      for (const other of left)
        if (successors[member]?.has(other) || successors[other]?.has(member)) members.add(other);
    }
    found.push([...members].sort((a, b) => a - b));
  }
  return found;
}
