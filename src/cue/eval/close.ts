/** Unifies a call of `close`. */
import type { Agenda } from "./agenda.ts";
import { append } from "./append.ts";
import { wrongType } from "./calls.ts";
import type { Conjunct } from "./conjunct.ts";
import type { Expr } from "./expr.ts";
import { evaluate } from "./expression.ts";
import type { Failure } from "./failure.ts";
import type { Machine } from "./machine.ts";
import { isAmbiguous, settle, unresolved } from "./operand.ts";
import { addKinds } from "./scalar.ts";
import { closeOnce } from "./scope.ts";
import { add } from "./unify.ts";
import { isFailure, isObstacle, isVertex, type Site, STRUCT, type Value } from "./value.ts";
import type { Vertex } from "./vertex.ts";

export function addClose(vertex: Vertex, agenda: Agenda, conjunct: Conjunct, argument: Expr): void {
  addKinds(vertex, STRUCT, conjunct.expr.at);
  if (argument.kind === "struct") agenda.defer(closing(vertex, conjunct, argument));
  else agenda.schedule(conjunct);
}

/** Like any function, `close` takes the default of its argument, which must be a struct as it stands. */
export function performClose(
  machine: Machine,
  vertex: Vertex,
  conjunct: Conjunct,
  argument: Expr,
): Failure | undefined {
  const site = { env: conjunct.env, at: argument.at };
  const named = evaluate(machine, argument, site.env);
  const value = isVertex(named) ? settle(machine, named, site.at) : named;
  const refusal = refusalOf(machine, value, site);
  if (refusal !== undefined) return refusal;
  const { agenda } = vertex;
  const choice = isVertex(value) && value.state === "done" ? value.choice : undefined;
  if (agenda !== undefined && choice !== undefined) agenda.presets = append(agenda.presets, choice);
  // The reference implementation hands back the chosen option of a disjunction without closing it.
  const result = choice === undefined ? closing(vertex, conjunct, argument) : conjunct.with(argument);
  add(machine, vertex, result.marked(machine.marks));
  return undefined;
}

function closing(vertex: Vertex, conjunct: Conjunct, argument: Expr): Conjunct {
  return conjunct.with(argument, conjunct.env, closeOnce(conjunct.scope, vertex));
}

function refusalOf(machine: Machine, value: Value, site: Site): Failure | undefined {
  if (isObstacle(value)) return isFailure(value) ? value : undefined;
  if (isVertex(value)) {
    if (value.state !== "done" || value.unknown || value.tentative) return undefined;
    if (isAmbiguous(value)) return unresolved(machine, value, site.at);
    if (value.isStruct) return undefined;
    if (value.failure !== undefined) return value.failure;
  }
  return wrongType(machine, value, "struct", "argument 1 to close", site);
}
