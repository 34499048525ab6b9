import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Mark, Subject } from "../wire.ts";
import { Arrows, Canvas, placed } from "./canvas.tsx";
import { curve, portsBetween } from "./geometry.ts";
import { useKeys } from "./keys.ts";
import { drawingOf, type Box } from "./layout.ts";
import { Counts, countsOf, Glyph, spellCount, spellTally, wordFor } from "./marks.tsx";
import { firstOpen } from "./opening.ts";
import { itemAt, readersOf, type Group, type Item, type Resource, type Tree } from "./tree.ts";
import type { Go, View } from "./view.ts";

interface GraphProps {
  readonly tree: Tree;
  readonly subject: Subject;
  /** Undefined without a search. */
  readonly matches: readonly Resource[] | undefined;
  /** The address that what is selected has at this point. */
  readonly selection: string | undefined;
  readonly view: View;
  readonly go: Go;
}

/** How many cells stand for the resources of a shut group. */
const CELLS = 25;

export function Graph({ tree, subject, matches, selection, view, go }: GraphProps): VNode {
  const selected = itemAt(tree, selection);
  const [visited, setVisited] = useState<{ readonly id: string; readonly select: string | undefined }>();
  const atFirst = useMemo(() => firstOpen(tree), [tree]);
  const chosen = new Set([...atFirst, ...view.open].filter((id) => !view.shut.includes(id)));
  const open = new Set(chosen);
  const keptOpen = selected?.kind === "group" ? [...selected.holders, selected] : (selected?.holders ?? []);
  for (const { id } of keptOpen) open.add(id);
  const drawing = useMemo(() => drawingOf(tree.top, open), [tree, JSON.stringify([...open].sort())]);
  const boxes = useMemo(() => new Map(drawing.boxes.map((box) => [box.item, box])), [drawing]);
  const ties = useMemo(
    () => (selected?.kind === "resource" ? tiesOf(tree, selected, boxes) : []),
    [tree, selected, boxes],
  );
  const lit = useMemo(() => {
    const near = selected?.kind === "group" ? selected.resources : ties.flat().map(({ item }) => item);
    const items = matches ?? (selected && [selected, ...near]);
    return items && new Set(items.flatMap((item): Item[] => [item, ...item.holders]));
  }, [matches, selected, ties]);

  const visit = (id: string): void => setVisited({ id, select: view.select });
  const toggle = (group: Group): void => {
    const others = (ids: readonly string[]): string[] => ids.filter((id) => id !== group.id);
    const select = keptOpen.includes(group) ? undefined : view.select;
    setVisited({ id: group.id, select });
    if (open.has(group.id)) go({ open: others(view.open), shut: [...others(view.shut), group.id], select });
    else go({ open: [...others(view.open), group.id], shut: others(view.shut) });
  };
  const choose = ({ id, holders }: Resource): void => {
    // The groups that only the last selection kept open stay so.
    const kept = holders.slice(1).filter((group) => !chosen.has(group.id));
    const ids = kept.map((group) => group.id);
    go({ select: id, open: [...view.open, ...ids], shut: view.shut.filter((each) => !ids.includes(each)) });
  };
  useKeys({ j: () => stepFocus(1), k: () => stepFocus(-1) });

  const focusId = visited && visited.select === view.select ? visited.id : selected?.id;
  const focus = drawing.boxes.find(({ item }) => item.id === focusId);
  return (
    <Canvas size={drawing} focus={focus} isCloseUp onBlank={() => go({ select: undefined })}>
      {drawing.boxes.map(
        (box) =>
          box.isOpen && (
            <div
              key={box.item.id}
              class={box.item.holders.length % 2 ? "frame" : "frame inner"}
              data-selected={box.item === selected || undefined}
              style={placed(box)}
            />
          ),
      )}
      {drawing.bundles.map((bundle) => (
        <div class="bundle" style={placed(bundle)} />
      ))}
      <Arrows>
        <g class={lit && "dim"}>
          {drawing.arrows.map(({ id, points, flow }) => (
            <path key={id} class="arrow" d={curve(points, flow)} />
          ))}
        </g>
        {ties.map(([from, to]) => (
          <path key={`${from.item.id} ${to.item.id}`} class="arrow lit" d={tieCurve(from, to)} />
        ))}
      </Arrows>
      {drawing.boxes.map((box) => {
        const { item, isOpen } = box;
        const shape = item.kind === "resource" ? "resource" : isOpen ? "heading" : "shut";
        return (
          <button
            key={item.id}
            class={`card ${shape}${lit && !lit.has(item) ? " dim" : ""}`}
            style={placed(isOpen ? { ...box, height: 34 } : box)}
            title={describe(item, subject)}
            aria-label={describe(item, subject)}
            aria-expanded={item.kind === "group" ? isOpen : undefined}
            aria-current={item === selected}
            data-mark={item.kind === "resource" ? item.mark : undefined}
            onClick={() => (item.kind === "group" ? toggle(item) : choose(item))}
            onKeyUp={() => visit(item.id)}
          >
            {item.kind === "resource" ? (
              <ResourceFace resource={item} />
            ) : (
              <GroupFace group={item} isOpen={isOpen} />
            )}
          </button>
        );
      })}
    </Canvas>
  );
}

function ResourceFace({ resource: { label, type, mark } }: { readonly resource: Resource }): VNode {
  return (
    <>
      <span class="name">{label}</span>
      <span class="note">{type}</span>
      {mark && <Glyph mark={mark} />}
    </>
  );
}

function GroupFace({ group, isOpen }: { readonly group: Group; readonly isOpen: boolean }): VNode {
  const { label, resources, tally } = group;
  const count = spellCount(resources.length);
  return (
    <>
      <span class="name">{label}</span>
      <span class="note">
        {isOpen ? count : `${count} ${resources.length === 1 ? "resource" : "resources"}`}
      </span>
      {!isOpen && <Counts tally={tally} />}
      {!isOpen && (
        <span class="cells">
          {cellsOf(group).map((mark) => (
            <i data-mark={mark} />
          ))}
        </span>
      )}
    </>
  );
}

/** In proportion, but one change among thousands still gets a cell. */
function cellsOf({ resources, tally }: Group): (Mark | undefined)[] {
  const length = Math.min(CELLS, resources.length);
  const marked = countsOf(tally).flatMap(([mark, count]) =>
    Array.from({ length: Math.max(1, Math.floor((count / resources.length) * length)) }, () => mark),
  );
  return Array.from({ length: Math.max(length, marked.length) }, (_, index) => marked[index]);
}

function describe(item: Item, subject: Subject): string {
  const parts =
    item.kind === "resource"
      ? [item.id, item.type, item.mark && wordFor(item.mark, subject)]
      : [item.label, `group of ${spellCount(item.resources.length)}`, spellTally(item.tally, subject)];
  return parts.filter(Boolean).join(", ");
}

/** The exact arrows of one resource, each ending at the box that shows the other end or hides it. */
function tiesOf(tree: Tree, resource: Resource, boxes: ReadonlyMap<Item, Box>): [Box, Box][] {
  const own = boxes.get(resource);
  if (!own) return [];
  const shown = (items: readonly Item[]): Box[] => {
    const nearest = items.map((item) => [...item.holders, item].findLast((each) => boxes.has(each)));
    return [...new Set(nearest)].flatMap((item) => (item && boxes.get(item)) ?? []);
  };
  return [
    ...shown(resource.reads).map((source): [Box, Box] => [source, own]),
    ...shown(readersOf(tree, resource)).map((reader): [Box, Box] => [own, reader]),
  ];
}

/** As in the layout, it runs across within a group and down between groups, where the boxes allow that. */
function tieCurve(from: Box, to: Box): string {
  const isBeside = from.x + from.width < to.x || to.x + to.width < from.x;
  const isAbove = from.y + from.height < to.y || to.y + to.height < from.y;
  const isWithin = from.item.holders.at(-1) === to.item.holders.at(-1);
  const flow = isBeside && (isWithin || !isAbove) ? "x" : "y";
  return curve(portsBetween(from, to, flow), flow);
}

function stepFocus(step: number): void {
  const cards = [...document.querySelectorAll<HTMLElement>(".card")];
  const index = cards.findIndex((card) => card === document.activeElement);
  cards.at(index < 0 ? Math.min(step, 0) : (index + step) % cards.length)?.focus({ preventScroll: true });
}
