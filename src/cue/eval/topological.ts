import type { Key } from "./key.ts";

interface Group {
  /** Labels that each come before the other, in the order of their names. */
  readonly labels: Key[];
  readonly successors: Group[];
  waitingFor: number;
}

const nameOf = (key: Key | undefined): string => (typeof key === "object" ? key.identifier : String(key));

function byName(left: Key | undefined, right: Key | undefined): number {
  return nameOf(left) < nameOf(right) ? -1 : 1;
}

/** Orders labels so that each edge leads forwards, as far as cycles allow, and otherwise by name. */
export function sortTopologically(labels: readonly Key[], edges: readonly (readonly [Key, Key])[]): Key[] {
  const alone = (label: Key): [Key, Group] => [label, { labels: [label], successors: [], waitingFor: 0 }];
  const sorted = sortGroups(new Map(labels.map(alone)), edges);
  return sorted.length === labels.length ? sorted : sortGroups(groupCycles(labels, edges), edges);
}

/** Leaves out what is on or behind a cycle between groups. */
function sortGroups(groups: ReadonlyMap<Key, Group>, edges: readonly (readonly [Key, Key])[]): Key[] {
  for (const [from, to] of edges) {
    const [source, target] = [groups.get(from), groups.get(to)];
    if (source === undefined || target === undefined || source === target) continue;
    source.successors.push(target);
    target.waitingFor++;
  }
  const lastFirst = (left: Group, right: Group): number => byName(right.labels[0], left.labels[0]);
  const ready = [...new Set(groups.values())].filter(({ waitingFor }) => waitingFor === 0).sort(lastFirst);
  const sorted: Key[] = [];
  for (let group = ready.pop(); group !== undefined; group = ready.pop()) {
    for (const label of group.labels) sorted.push(label);
    for (const next of group.successors) {
      if (--next.waitingFor === 0)
        ready.splice(ready.findLastIndex((other) => lastFirst(other, next) < 0) + 1, 0, next);
    }
  }
  return sorted;
}

/** The strongly connected components: a search along the edges, then one against them in reverse finishing order. */
function groupCycles(labels: readonly Key[], edges: readonly (readonly [Key, Key])[]): Map<Key, Group> {
  const unexplored = new Map<Key, Key[]>(labels.map((label) => [label, []]));
  const sources = new Map<Key, Key[]>(labels.map((label) => [label, []]));
  for (const [from, to] of edges) {
    unexplored.get(from)?.push(to);
    sources.get(to)?.push(from);
  }
  const finished: Key[] = [];
  const seen = new Set<Key>();
  for (const start of labels) {
    const path = seen.has(start) ? [] : [start];
    for (let label = path.at(-1); label !== undefined; label = path.at(-1)) {
      seen.add(label);
      const next = unexplored.get(label)?.pop();
      if (next === undefined) finished.push(...path.splice(-1));
      else if (!seen.has(next)) path.push(next);
    }
  }
  const groups = new Map<Key, Group>();
  for (const start of finished.reverse()) {
    if (groups.has(start)) continue;
    const group: Group = { labels: [start], successors: [], waitingFor: 0 };
    groups.set(start, group);
    for (const label of group.labels) {
      for (const source of sources.get(label) ?? []) {
        if (groups.has(source)) continue;
        groups.set(source, group);
        group.labels.push(source);
      }
    }
    group.labels.sort(byName);
  }
  return groups;
}
