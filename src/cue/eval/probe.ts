/**
 * Conditions and computed labels decide what a whole collection holds. A supply usually confirms what they took
 * for granted, such as a name that the slot's body states. So each is evaluated again on its own, and the
 * collection is built again only if the answer differs.
 */
import type { Env } from "./conjunct.ts";
import type { Expr } from "./expr.ts";
import { evaluate } from "./expression.ts";
import { Cell, LimitError, type Machine } from "./machine.ts";
import { type Marks, markSet } from "./marks.ts";
import { concrete } from "./operand.ts";
import { ANY, BOOL, type Concrete, isScalar, type Obstacle, UNKNOWN } from "./value.ts";

/** One that takes more steps than this is left until it is needed, or many supplies would each pay for it. */
const MOST_EAGER_STEPS = 500;

class Probe extends Cell {
  readonly #expr: Expr;
  readonly #env: Env;
  readonly #use: string;
  value: Concrete | Obstacle = UNKNOWN;
  #marks: Marks;
  #cheap = true;

  constructor(expr: Expr, env: Env, use: string) {
    super();
    this.#expr = expr;
    this.#env = env;
    this.#use = use;
  }

  compute(machine: Machine): void {
    this.value = valueOf(machine, this.#expr, this.#env, this.#use);
    this.#marks = machine.marks;
  }

  clear(): void {}

  override get confirmable(): boolean {
    return this.#cheap && isScalar(this.value);
  }

  override confirm(machine: Machine): boolean {
    const { value } = this;
    const { steps } = machine;
    const marks = markSet(this.#marks);
    try {
      machine.force(this);
    } catch (error) {
      if (error instanceof LimitError || error instanceof RangeError) return false;
      throw error;
    }
    this.#cheap = machine.steps - steps <= MOST_EAGER_STEPS;
    const now = markSet(this.#marks);
    return this.value === value && now.size === marks.size && [...now].every((mark) => marks.has(mark));
  }
}

function valueOf(machine: Machine, expr: Expr, env: Env, use: string): Concrete | Obstacle {
  return concrete(
    machine,
    evaluate(machine, expr, env),
    { env, at: expr.at },
    use,
    use === "if" ? BOOL : ANY,
  );
}

/** The concrete value of a condition or label. */
export function probe(machine: Machine, expr: Expr, env: Env, use: string): Concrete | Obstacle {
  if (machine.slots === undefined || expr.kind === "label") return valueOf(machine, expr, env, use);
  const cell = new Probe(expr, env, use);
  machine.force(cell);
  machine.note(cell.marks);
  return cell.value;
}
