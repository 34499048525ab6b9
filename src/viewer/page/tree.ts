// A scene as nested groups.
import { addressOf, pathOf, type Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import { formatPath, type Path } from "../../model/path.ts";
import { inert } from "../../render/text.ts";
import type { Mark, Scene, Tally } from "../wire.ts";

interface Member {
  /** The address of a resource. That of a group is marked, since a group can take a destroyed resource's place. */
  readonly id: string;
  readonly label: string;
  /** The groups that hold it, from the top level in. */
  holders: readonly Group[];
}

export interface Resource extends Member {
  readonly kind: "resource";
  readonly type: string;
  readonly mark: Mark | undefined;
  readonly reads: Item[];
}

export interface Group extends Member {
  readonly kind: "group";
  members: Item[];
  /** At any depth. */
  readonly resources: Resource[];
  readonly tally: Tally;
  /** For each member, the members that read it or anything in it. */
  readonly readers: Map<Item, Set<Item>>;
}

export type Item = Resource | Group;

export interface Tree {
  readonly top: Group;
  readonly resources: ReadonlyMap<string, Resource>;
  /** Those that have an address, by that. */
  readonly groups: ReadonlyMap<string, Group>;
}

/** A group with more members is cut into ranges, of this size or of a multiple. */
const [MOST_MEMBERS, RANGE, RANGES_IN_RANGE] = [40, 25, 20];

const collator = new Intl.Collator("en", { numeric: true });

function newGroup(id: string, label: string, members: Item[] = []): Group {
  return { kind: "group", id, label, members, holders: [], resources: [], tally: {}, readers: new Map() };
}

const labelOf = (path: Path): string =>
  inert(formatPath(path.slice(typeof path.at(-1) === "number" ? -2 : -1)));

export function treeOf(scene: Scene): Tree {
  const top = newGroup("*", "");
  const groups = new Map([["", top]]);
  const groupAt = (path: Path): Group =>
    remembered(groups, inert(addressOf(path)), () => {
      const group = newGroup(`${inert(addressOf(path))}.*`, labelOf(path));
      groupAt(path.slice(0, -1)).members.push(group);
      return group;
    });
  const marks = new Map(scene.marks);
  const resources = new Map<string, Resource>();
  const listed = scene.types.map((type, index) => {
    const id = scene.addresses[index] ?? "";
    const path = pathOf(id as Address);
    const resource: Resource = {
      kind: "resource",
      id,
      label: labelOf(path),
      type: scene.typeNames[type] ?? "",
      mark: marks.get(index),
      reads: [],
      holders: [],
    };
    groupAt(path.slice(0, -1)).members.push(resource);
    resources.set(id, resource);
    return resource;
  });
  for (const group of groups.values()) arrange(group);
  enrol(top, []);
  listed.forEach((resource, index) => {
    for (const read of scene.reads[index] ?? []) {
      const address = scene.addresses[read] ?? "";
      const source = resources.get(address) ?? groups.get(address);
      if (source) link(source, resource);
    }
  });
  return { top, resources, groups };
}

function arrange(group: Group): void {
  group.members.sort((a, b) => collator.compare(a.label, b.label));
  if (group.members.length <= MOST_MEMBERS) return;
  const members = withSeries(group);
  // A few groups among many resources stay in sight.
  const inner = members.filter(({ kind }) => kind === "group");
  const apart = inner.length <= MOST_MEMBERS / 2 ? inner : [];
  const others = members.filter((member) => !apart.includes(member));
  group.members = [...apart, ...ranges(group.id, others, 0)];
}

/** A long series such as `node1`, `node2` and so on becomes a group, so that it does not bury its neighbours. */
function withSeries({ id, members }: Group): Item[] {
  const series = new Map<string, Item[]>();
  for (const member of members)
    remembered(series, member.label.replace(/\d+/g, "#"), (): Item[] => []).push(member);
  if (series.size === 1) return members;
  return [...series].flatMap(([pattern, items]) =>
    items.length > RANGE ? newGroup(id + pattern, spanning(items), ranges(id + pattern, items, 0)) : items,
  );
}

function spanning(items: readonly Item[]): string {
  return `${items[0]?.label} … ${items.at(-1)?.label}`;
}

function ranges(id: string, members: Item[], offset: number): Item[] {
  if (members.length <= MOST_MEMBERS) return members;
  let size = RANGE;
  while (members.length > size * MOST_MEMBERS) size *= RANGES_IN_RANGE;
  return Array.from({ length: Math.ceil(members.length / size) }, (_, index) => {
    const part = members.slice(index * size, (index + 1) * size);
    if (part[0] && part.length === 1) return part[0];
    const start = offset + index * size;
    return newGroup(`${id}${start}+${size}`, spanning(part), ranges(id, part, start));
  });
}

function enrol(item: Item, holders: readonly Group[]): void {
  item.holders = holders;
  if (item.kind === "group") {
    const inner = [...holders, item];
    for (const member of item.members) enrol(member, inner);
    return;
  }
  for (const { resources, tally } of holders) {
    resources.push(item);
    if (item.mark) tally[item.mark] = (tally[item.mark] ?? 0) + 1;
  }
}

/** Notes the edge in the innermost group that holds both ends. */
function link(source: Item, reader: Resource): void {
  reader.reads.push(source);
  let depth = 1;
  while (source.holders[depth] && source.holders[depth] === reader.holders[depth]) depth++;
  const [from, to] = [source.holders[depth] ?? source, reader.holders[depth] ?? reader];
  const readers = source.holders[depth - 1]?.readers;
  if (readers && from !== to) remembered(readers, from, () => new Set<Item>()).add(to);
}

export function itemAt({ resources, groups }: Tree, address: string | undefined): Item | undefined {
  return address ? (resources.get(address) ?? groups.get(address)) : undefined;
}

export function readersOf({ top }: Tree, resource: Resource): Resource[] {
  const sources = new Set<Item>([resource, ...resource.holders]);
  return top.resources.filter((each) => each !== resource && each.reads.some((read) => sources.has(read)));
}
