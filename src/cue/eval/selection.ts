/** Traces a reference back to the slot that it selects from, whether or not the slot has a value yet. */
import type { Label } from "../host.ts";
import { outcomeOf } from "./comprehension.ts";
import type { Env } from "./conjunct.ts";
import { type Expr, isReference } from "./expr.ts";
import { evaluate } from "./expression.ts";
import type { Machine } from "./machine.ts";
import { concrete, settle } from "./operand.ts";
import type { Slot } from "./slots.ts";
import { isVertex } from "./value.ts";
import type { Vertex } from "./vertex.ts";

interface Selection {
  readonly slot: Slot;
  readonly path: readonly Label[];
}

export function selectionOf(
  machine: Machine,
  vertex: Vertex,
  seen = new Set<Vertex>(),
): Selection | undefined {
  if (seen.has(vertex)) return undefined;
  seen.add(vertex);
  const value = settle(machine, vertex, vertex.span);
  const slot = value.type === "vertex" ? machine.slots?.of(value) : undefined;
  if (slot !== undefined) return { slot, path: [] };
  for (const { expr, env, guard } of vertex.conjuncts) {
    const taken = guard && outcomeOf(machine, guard).branches.filter(({ fate }) => fate === "taken");
    for (const branch of taken ?? [{ env }]) {
      const found = selectedBy(machine, expr, branch.env, seen);
      if (found !== undefined) return found;
    }
  }
  return undefined;
}

function selectedBy(machine: Machine, expr: Expr, env: Env, seen: Set<Vertex>): Selection | undefined {
  if (!isReference(expr)) return undefined;
  if (expr.kind === "select" || expr.kind === "index") {
    const base = selectedBy(machine, expr.target, env, seen);
    const key =
      expr.kind === "select"
        ? expr.key
        : concrete(machine, evaluate(machine, expr.index, env), { env, at: expr.at }, "index");
    const label = typeof key === "bigint" ? Number(key) : key;
    if (base !== undefined) {
      return typeof label === "string" || typeof label === "number"
        ? { ...base, path: [...base.path, label] }
        : base;
    }
  }
  const value = evaluate(machine, expr, env);
  return isVertex(value) ? selectionOf(machine, value, seen) : undefined;
}
