/**
 * Lets a default break a cycle of computations, as in `to: from + span, span: to - from, span: *3 | int`. The one
 * field on the cycle that has a default is presumed to take it, and the cycle must then lead back to that value.
 */
import type { Scalar } from "../stdlib/builtin.ts";
import { Clauses } from "./comprehension.ts";
import { describeScalar } from "./describe.ts";
import { type Expr, isReference } from "./expr.ts";
import { evaluate } from "./expression.ts";
import { incomplete } from "./failure.ts";
import { Cell, type Errand, type Machine } from "./machine.ts";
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

/** Presumes the default on the cycle that has led back to the running `head`. Gives it if it is that of `head`. */
export function breakCycle(machine: Machine, head: Vertex): Scalar | undefined {
  const field = fieldToPresume(machine.stack.slice(machine.stack.lastIndexOf(head)));
  if (field !== undefined && (machine.presumptions.get(field)?.state ?? "fresh") === "fresh") {
    const presumption = new Presumption(field, head);
    machine.presumptions.set(field, presumption);
    machine.uninterrupted(() => machine.force(presumption));
  }
  const own = machine.presumptions.get(head);
  machine.note(own?.marks);
  return own?.scalar;
}

function fieldToPresume(cycle: readonly (Cell | Errand)[]): Vertex | undefined {
  // A condition that has read a default could go on to override it.
  if (cycle.some((frame) => frame instanceof Clauses)) return undefined;
  const fields = cycle.filter((frame) => frame instanceof Vertex);
  const [field, rival] = fields.filter(awaitsDefault);
  if (field === undefined || rival !== undefined || field.agenda?.unified === true) return undefined;
  // `cue` goes through fields in order, and does not take a lone default of the one at which it enters the cycle.
  const first = field.parent?.members?.order.find((sibling) => fields.includes(sibling));
  return field === cycle[0] && field === first && field.agenda?.undecided?.length === 1 ? undefined : field;
}

function awaitsDefault(field: Vertex): boolean {
  const { agenda, scalar, members, unknown, place, failure } = field;
  const open = place === field && scalar === undefined && members === undefined && !unknown;
  return open && agenda?.undecided !== undefined && (!agenda.unified || failure?.circular === true);
}

/** Gives a field the default that it was presumed to take, unless it has been computed to be something else. */
export function holdToPresumption(machine: Machine, field: Vertex): void {
  const { scalar: presumed, marks } = machine.presumptions.get(field.place) ?? {};
  if (presumed === undefined) return;
  const { scalar, span } = field;
  field.marks = union(field.marks, marks);
  if (scalar === undefined) {
    // What waited for the cycle is computed again once that is done.
    if (field.failure?.circular === true) field.failure = undefined;
    addScalar(field, presumed, span);
  } else if (!sameScalar(scalar, presumed)) {
    const values = (): string => `${describeScalar(presumed)} leads back to ${describeScalar(scalar)}`;
    field.fail(incomplete(() => `cycle in which the default ${values()}`, span));
  }
}
