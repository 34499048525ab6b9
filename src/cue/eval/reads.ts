/** Finds where a mark came into a value. This evaluates expressions again, so it is for rare questions alone. */
import type { Mark } from "../host.ts";
import type { Span } from "../syntax/source.ts";
import { clausesOf, outcomeOf } from "./comprehension.ts";
import type { Env } from "./conjunct.ts";
import { DOUBTFUL, type Expr, isComposite } from "./expr.ts";
import { evaluate } from "./expression.ts";
import type { Machine } from "./machine.ts";
import { type Marks, markSet } from "./marks.ts";
import { presenceOf } from "./members.ts";
import { choose, contents } from "./operand.ts";
import { possibleFields } from "./struct.ts";
import type { Vertex } from "./vertex.ts";

/** The expressions and conditions at or below `top` that read something with `mark`; failing those, `top` itself. */
export function spansReading(machine: Machine, top: Vertex, mark: Mark): Span[] {
  const { spans, carried } = findReads(machine, top, mark);
  return spans.length === 0 && carried ? [top.span] : spans;
}

/** Whether an expression at or below `top` reads something with `mark`, and not just a condition. */
export function isComputedFrom(machine: Machine, top: Vertex, mark: Mark): boolean {
  return findReads(machine, top, mark).computed;
}

function findReads(
  machine: Machine,
  top: Vertex,
  mark: Mark,
): { spans: Span[]; carried: boolean; computed: boolean } {
  const spans: Span[] = [];
  let computed = false;
  let carried = false;
  const carries = (marks: Marks): boolean => markSet(marks).has(mark);

  const visitExpr = (expr: Expr, env: Env): void => {
    if (expr.kind === "and") for (const term of expr.terms) visitExpr(term, env);
    else if (expr.kind !== "literal" && !isComposite(expr)) {
      machine.marks = undefined;
      contents(machine, evaluate(machine, expr, env), { env, at: expr.at }, "value");
      if (!carries(machine.marks)) return;
      spans.push(expr.at);
      computed = true;
    }
  };

  const visit = (named: Vertex): void => {
    for (const { expr, env, guard } of named.conjuncts) {
      if (guard === undefined) {
        visitExpr(expr, env);
        continue;
      }
      const { branches, marks } = outcomeOf(machine, guard);
      const clauses = clausesOf(guard);
      if (clauses !== undefined && carries(marks)) spans.push(clauses.comprehension.at);
      for (const branch of branches) if (branch.fate !== "dead") visitExpr(expr, branch.env);
    }
    const vertex = choose(machine, named, named.span);
    if (vertex.type === "failure") return;
    carried ||= carries(vertex.marks);
    const slot = machine.slots?.of(vertex);
    if (slot !== undefined && slot.body !== vertex && named !== top) return;
    for (const field of possibleFields(machine, vertex)) {
      const presence = presenceOf(machine, field);
      if (typeof field.label === "string" && typeof presence === "number" && presence >= DOUBTFUL)
        visit(field);
    }
    vertex.members?.items?.forEach(visit);
  };

  visit(top);
  return { spans, carried, computed };
}
