/**
 * Most disjunctions are like `*8080 | int & >0`: they refer to nothing and hold no struct. Each of those is decided
 * once, on its own, and the fields that it constrains use that answer where they can.
 */
import { Env } from "./conjunct.ts";
import { Decision, type Undecided } from "./disjunction.ts";
import type { Disjunction, Expr } from "./expr.ts";
import type { Machine } from "./machine.ts";
import { union } from "./marks.ts";
import { admits } from "./scalar.ts";
import { ANY, isScalar, kindsOf, NULL } from "./value.ts";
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

/** An unknown of a known kind against a choice of kinds, as in `"id-\(r.n)" & (string | null)`. */
function decideUnknown(vertex: Vertex, undecided: readonly Undecided[]): boolean {
  const only = undecided.length === 1 && vertex.constraints === undefined ? undecided[0] : undefined;
  let kinds = 0;
  let fits = 0;
  for (const { value, preferred } of only?.disjunction.options ?? []) {
    const option = value.kind === "literal" && !preferred ? value.value : undefined;
    if (option === undefined || (option !== null && (isScalar(option) || option.type !== "type")))
      return false;
    const shared = kindsOf(option) & vertex.kinds;
    if (shared !== 0) fits++;
    kinds |= shared;
  }
  if (kinds === 0 || kinds === NULL) return false;
  if (fits > 1) {
    vertex.decision = new Decision(undecided, vertex.kinds);
    vertex.decision.doubtful = true;
    vertex.decision.flat = false;
  }
  vertex.kinds = kinds;
  vertex.deepMarks = union(vertex.deepMarks, vertex.marks);
  return true;
}

/** Settles a vertex that has nothing but a scalar or kind beside its disjunctions. False if that takes a search. */
export function decideConstant(machine: Machine, vertex: Vertex, undecided: readonly Undecided[]): boolean {
  const { scalar } = vertex;
  if (vertex.unknown) return scalar === undefined && decideUnknown(vertex, undecided);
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
