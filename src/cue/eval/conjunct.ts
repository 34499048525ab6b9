import type { Guard } from "./comprehension.ts";
import { asConditional, type Trail } from "./cycles.ts";
import type { Expr } from "./expr.ts";
import { type Marks, union } from "./marks.ts";
import type { Scope } from "./scope.ts";
import type { Unknown } from "./value.ts";
import type { Vertex } from "./vertex.ts";

/** One instance of a lexical scope. */
export class Env {
  readonly up: Env | undefined;
  /** The vertex that the innermost struct literal was unified into, which holds the fields that it names. */
  readonly vertex: Vertex;
  /** How that struct came to be there, which what is evaluated inline carries on. */
  readonly trail: Trail | undefined;
  readonly cyclic: boolean;
  label: string | bigint | Unknown | undefined;
  /** The member that `label` names, in a `for` or under a pattern. */
  element: Vertex | Unknown | undefined;
  /** Of the way to the collection that a `for` took its label and element from. */
  marks: Marks;
  /** The vertices of lets and of operands such as `(a & b)`. */
  inline: Map<Expr, Vertex> | undefined;

  constructor(up: Env | undefined, vertex: Vertex, trail: Trail | undefined, cyclic: boolean) {
    this.up = up;
    this.vertex = vertex;
    this.trail = trail;
    this.cyclic = cyclic;
  }

  nested(trail = this.trail): Env {
    return new Env(this, this.vertex, trail, this.cyclic);
  }
}

export function outer(env: Env, up: number): Env {
  let found = env;
  for (let left = up; left > 0 && found.up !== undefined; left--) found = found.up;
  return found;
}

/** An expression that a vertex is unified with, and all that is known of how it got there. */
export class Conjunct {
  readonly expr: Expr;
  readonly env: Env;
  readonly scope: Scope | undefined;
  readonly trail: Trail | undefined;
  /** It was reached by going round a cycle of references. */
  readonly cyclic: boolean;
  /** What decided that it applies here. */
  readonly marks: Marks;
  /** Inside a comprehension: it applies once for each environment that the guard yields, in place of `env`. */
  readonly guard: Guard | undefined;

  constructor(
    expr: Expr,
    env: Env,
    scope: Scope | undefined,
    trail: Trail | undefined,
    cyclic: boolean,
    marks: Marks,
    guard: Guard | undefined,
  ) {
    this.expr = expr;
    this.env = env;
    this.scope = scope;
    this.trail = trail;
    this.cyclic = cyclic;
    this.marks = marks;
    this.guard = guard;
  }

  static of(expr: Expr, env: Env): Conjunct {
    return new Conjunct(expr, env, undefined, env.trail, env.cyclic, undefined, undefined);
  }

  with(expr: Expr, env = this.env, scope = this.scope): Conjunct {
    return new Conjunct(expr, env, scope, this.trail, this.cyclic, this.marks, this.guard);
  }

  afresh(): Conjunct {
    return new Conjunct(this.expr, this.env, this.scope, undefined, false, this.marks, this.guard);
  }

  /** As the body of a comprehension. */
  conditional(): Conjunct {
    const trail = asConditional(this.trail);
    if (trail === this.trail) return this;
    return new Conjunct(this.expr, this.env, this.scope, trail, this.cyclic, this.marks, this.guard);
  }

  marked(marks: Marks): Conjunct {
    return marks === undefined ? this : this.under(this.guard, this.env, marks);
  }

  under(guard: Guard | undefined, env = this.env, marks?: Marks): Conjunct {
    return new Conjunct(this.expr, env, this.scope, this.trail, this.cyclic, union(this.marks, marks), guard);
  }
}
