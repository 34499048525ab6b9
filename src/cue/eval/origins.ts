/** Where a vertex took its conjuncts from. */
import { follow } from "./link.ts";
import type { Machine } from "./machine.ts";
import { choose, settle } from "./operand.ts";
import { declaredField } from "./struct.ts";
import type { Vertex } from "./vertex.ts";

export interface Origin {
  readonly vertex: Vertex;
  /** False if it is the parent that refers, and this is the member of the same name. */
  readonly direct: boolean;
}

/** One step back. Copying follows references through, so this often holds later steps too. */
export function nearOrigins(machine: Machine, vertex: Vertex): Origin[] {
  const next = follow(machine, vertex) === vertex ? undefined : vertex.link?.next;
  const own = next === undefined ? choose(machine, vertex, vertex.span) : undefined;
  const referred =
    next === undefined
      ? ((own?.type === "vertex" ? own.origins : undefined) ?? vertex.origins ?? [])
      : [next];
  const origins = referred.map((origin) => ({ vertex: origin, direct: true }));
  const { parent, label } = vertex;
  if (parent === undefined || (vertex.inline && !parent.inline)) return origins;
  for (const origin of nearOrigins(machine, parent)) {
    const holder = settle(machine, origin.vertex, vertex.span);
    if (holder.type === "failure") continue;
    const member =
      typeof label === "number" ? holder.members?.items?.[label] : declaredField(machine, holder, label);
    if (member !== undefined && member.conjuncts.length > 0) origins.push({ vertex: member, direct: false });
  }
  return origins;
}

/** Nearest first. */
export function allOrigins(machine: Machine, vertex: Vertex): Origin[] {
  const found = new Map([[vertex.place, true]]);
  for (const [from, direct] of found) {
    for (const origin of nearOrigins(machine, from)) {
      const { place } = origin.vertex;
      if (found.get(place) !== true) found.set(place, direct && origin.direct);
    }
  }
  return [...found].slice(1).map(([origin, direct]) => ({ vertex: origin, direct }));
}
