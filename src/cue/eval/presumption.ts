/**
 * Lets defaults break a cycle of computations, as in `to: from + span, span: to - from, span: *3 | int`. Every field
 * on the cycle that has a default is presumed to take it, so the result is the same wherever the cycle is entered.
 */
import type { Scalar } from "../stdlib/builtin.ts";
import { Clauses } from "./comprehension.ts";
import { describeScalar } from "./describe.ts";
import { type Expr, isReference } from "./expr.ts";
import { evaluate } from "./expression.ts";
import { incomplete } from "./failure.ts";
import { Cell, type Machine } from "./machine.ts";
import { union } from "./marks.ts";
import { settle } from "./operand.ts";
import { sameScalar } from "./operators.ts";
import { addScalar } from "./scalar.ts";
import type { Env } from "./conjunct.ts";
import { isScalar, isVertex } from "./value.ts";
import { Vertex } from "./vertex.ts";

/** The default that a field is presumed to take. It lapses when the field at which the cycle closed is undone. */
export class Presumption extends Cell {
  scalar: Scalar | undefined;
  readonly #field: Vertex;
  readonly #head: Vertex;

  constructor(field: Vertex, head: Vertex) {
    super();
    this.#field = field;
    this.#head = head;
  }

  compute(machine: Machine): void {
    machine.depend(this.#head);
    const defaults = (this.#field.agenda?.undecided ?? []).flatMap(({ conjunct, disjunction }) =>
      disjunction.options.flatMap(({ value, preferred }) =>
        preferred ? [scalarOf(machine, value, conjunct.env)] : [],
      ),
    );
    const [first] = defaults;
    if (first !== undefined && defaults.every((one) => one !== undefined && sameScalar(one, first)))
      this.scalar = first;
  }

  clear(): void {
    this.scalar = undefined;
  }
}

function scalarOf(machine: Machine, expr: Expr, env: Env): Scalar | undefined {
  if (expr.kind !== "literal" && !isReference(expr)) return undefined;
  const named = evaluate(machine, expr, env);
  const value = isVertex(named) ? settle(machine, named, expr.at) : named;
  if (!isVertex(value)) return isScalar(value) ? value : undefined;
  machine.note(value.marks);
  return value.scalar;
}

/** Presumes the defaults on the cycle that has led back to the running `head`, and gives that of `head` itself. */
export function breakCycle(machine: Machine, head: Vertex): Scalar | undefined {
  const cycle = machine.stack.slice(machine.stack.lastIndexOf(head));
  // A condition that has read a default could go on to override it.
  if (cycle.some((frame) => frame instanceof Clauses)) return undefined;
  for (const field of cycle) {
    if (!(field instanceof Vertex) || !awaitsDefault(field)) continue;
    if ((machine.presumptions.get(field)?.state ?? "fresh") !== "fresh") continue;
    const presumption = new Presumption(field, head);
    machine.presumptions.set(field, presumption);
    machine.uninterrupted(() => machine.force(presumption));
  }
  const own = machine.presumptions.get(head);
  machine.note(own?.marks);
  return own?.scalar;
}

function awaitsDefault(field: Vertex): boolean {
  const { agenda, scalar, members, unknown, place } = field;
  const open = place === field && scalar === undefined && members === undefined && !unknown;
  return open && agenda?.undecided !== undefined && !agenda.unified;
}

/** Gives a field the default that it was presumed to take, unless it has been computed to be something else. */
export function holdToPresumption(machine: Machine, field: Vertex): void {
  const { scalar: presumed, marks } = machine.presumptions.get(field) ?? {};
  if (presumed === undefined) return;
  const { scalar, span } = field;
  field.marks = union(field.marks, marks);
  if (scalar === undefined) addScalar(field, presumed, span);
  else if (!sameScalar(scalar, presumed)) {
    const values = (): string => `${describeScalar(presumed)} leads back to ${describeScalar(scalar)}`;
    field.fail(incomplete(() => `cycle in which the default ${values()}`, span));
  }
}
