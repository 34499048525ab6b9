/**
 * Lets a default break a cycle of computations, as in `to: from + span, span: to - from, span: *3 | int`. The field
 * that has the default is presumed to take it, and the cycle must then lead back to that value.
 */
import type { Scalar } from "../stdlib/builtin.ts";
import { Clauses } from "./comprehension.ts";
import type { Env } from "./conjunct.ts";
import { describeScalar } from "./describe.ts";
import { type Expr, isReference } from "./expr.ts";
import { evaluate } from "./expression.ts";
import { incomplete } from "./failure.ts";
import { Cell, type Errand, type Machine } from "./machine.ts";
import { union } from "./marks.ts";
import { settle } from "./operand.ts";
import { sameScalar } from "./operators.ts";
import { addScalar, admits } from "./scalar.ts";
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
  for (const field of fieldsToPresume(machine.stack.slice(machine.stack.lastIndexOf(head)))) {
    if ((machine.presumptions.get(field)?.state ?? "fresh") !== "fresh") continue;
    const presumption = new Presumption(field, head);
    machine.presumptions.set(field, presumption);
    machine.uninterrupted(() => machine.force(presumption));
  }
  const own = machine.presumptions.get(head);
  machine.note(own?.marks);
  return own?.scalar;
}

function fieldsToPresume(cycle: readonly (Cell | Errand)[]): Vertex[] {
  // A condition that has read a default could go on to override it.
  if (cycle.some((frame) => frame instanceof Clauses)) return [];
  const fields = cycle.filter((frame) => frame instanceof Vertex);
  const defaulted = fields.filter(awaitsDefault);
  // A bound gives no value, so a field that waits for one needs no other to give way.
  const bounded = defaulted.filter(({ agenda }) => agenda?.isBounding);
  const [field, rival] = defaulted;
  if (bounded.length > 0 || field === undefined || rival !== undefined || field.agenda?.unified === true)
    return bounded;
  // `cue` goes through fields in order, and does not take a lone default of the one at which it enters the cycle.
  const first = field.parent?.members?.order.find((sibling) => fields.includes(sibling));
  return field === cycle[0] && field === first && field.agenda?.undecided?.length === 1 ? [] : [field];
}

function awaitsDefault(field: Vertex): boolean {
  const { agenda, scalar, members, unknown, place, failure } = field;
  const open = place === field && scalar === undefined && members === undefined && !unknown;
  return open && agenda?.undecided !== undefined && (!agenda.unified || failure?.circular === true);
}

/** Gives a field that waits for its cycle the presumed default. It is computed again once the cycle is done. */
export function applyPresumption(machine: Machine, field: Vertex): void {
  const { scalar, marks } = machine.presumptions.get(field) ?? {};
  if (scalar === undefined || field.failure?.circular !== true || !admits(machine, field, scalar)) return;
  field.failure = undefined;
  field.marks = union(field.marks, marks);
  addScalar(field, scalar, field.span);
}

/** Fails a computed field if its cycle went on from a default that it did not come to have. */
export function checkPresumption(machine: Machine, field: Vertex): void {
  const presumed = machine.presumptions.get(field)?.scalar;
  if (presumed === undefined || field.failure !== undefined || field.unknown) return;
  const scalar = field.scalar ?? field.decision?.chosen?.scalar;
  if (scalar !== undefined && sameScalar(scalar, presumed)) return;
  field.decision = undefined;
  field.fail(
    incomplete(() => `cycle that does not lead back to the default ${describeScalar(presumed)}`, field.span),
  );
}
