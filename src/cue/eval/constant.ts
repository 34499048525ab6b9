/**
 * Most disjunctions are like `*8080 | int & >0`: they refer to nothing and hold no struct. Each of those is decided
 * once, on its own, and the fields that it constrains use that answer where they can.
 */
import { Env } from "./conjunct.ts";
import type { Undecided } from "./disjunction.ts";
import type { Disjunction, Expr } from "./expr.ts";
import type { Machine } from "./machine.ts";
import { union } from "./marks.ts";
import { admits } from "./scalar.ts";
import { ANY, isScalar } from "./value.ts";
import { INLINE, Vertex } from "./vertex.ts";

/** Null for a disjunction that is not constant. */
const decided = new WeakMap<Disjunction, Vertex | null>();

function isConstant(expr: Expr): boolean {
  if (expr.kind === "and") return expr.terms.every(isConstant);
  if (expr.kind !== "literal") return false;
  const { value } = expr;
  return isScalar(value) || value.type === "type" || (value.type === "bound" && isScalar(value.limit));
}

function decideAlone(machine: Machine, disjunction: Disjunction): Vertex | undefined {
  let alone = decided.get(disjunction);
  if (alone === undefined) {
    const env = new Env(undefined, new Vertex(undefined, INLINE, true), undefined, false);
    alone = disjunction.options.every(({ value }) => isConstant(value))
      ? Vertex.inline(disjunction, env)
      : null;
    decided.set(disjunction, alone);
  }
  if (alone === null) return undefined;
  const vertex = alone;
  if (vertex.state === "fresh") machine.unobserved(() => machine.force(vertex));
  return vertex.state === "done" && vertex.failure === undefined ? vertex : undefined;
}

/** Settles a vertex that has nothing but a scalar or kind beside its disjunctions. False if that takes a search. */
export function decideConstant(machine: Machine, vertex: Vertex, undecided: readonly Undecided[]): boolean {
  const { scalar } = vertex;
  if (scalar !== undefined) {
    return undecided.every(({ disjunction }) =>
      decideAlone(machine, disjunction)?.decision?.disjuncts.some((option) =>
        admits(machine, option.vertex, scalar),
      ),
    );
  }
  const [only] = undecided;
  if (only === undefined || undecided.length > 1 || vertex.constraints !== undefined) return false;
  const alone = decideAlone(machine, only.disjunction);
  const decision = alone?.decision;
  if (
    alone === undefined ||
    decision === undefined ||
    (vertex.kinds !== ANY && (alone.kinds & ~vertex.kinds) !== 0)
  )
    return false;
  // A default that is no value would be reported at the wrong place.
  if (decision.chosen !== undefined && decision.chosen.scalar === undefined) return false;
  decision.expression = only.disjunction;
  vertex.decision = decision;
  vertex.kinds = alone.kinds;
  vertex.deepMarks = union(vertex.deepMarks, vertex.marks);
  return true;
}
