/** Evaluates expressions. A reference gives a vertex, which is computed only when its value is needed. */
import { textOf } from "../syntax/source.ts";
import { Clauses } from "./comprehension.ts";
import { type Env, outer } from "./conjunct.ts";
import { describe } from "./describe.ts";
import { type Expr, isComposite, listOf, referenceTo } from "./expr.ts";
import { circular, conflict, type Failure, incomplete } from "./failure.ts";
import type { Key } from "./key.ts";
import type { Machine } from "./machine.ts";
import { lookUp } from "./members.ts";
import { concrete, isAmbiguous, settle, unresolved } from "./operand.ts";
import { binary, bound, interpolate, unary } from "./operators.ts";
import { namesDefinition } from "./reference.ts";
import { checkLevel, exists } from "./validate.ts";
import {
  BYTES,
  type Expansion,
  formatKinds,
  FUNCTION,
  INT,
  isExpansion,
  isFailure,
  isObstacle,
  isScalar,
  isVertex,
  kindsOf,
  LIST,
  type Obstacle,
  type Site,
  STRING,
  STRUCT,
  UNKNOWN,
  unknownOf,
  type Value,
} from "./value.ts";
import { isWithin, Vertex } from "./vertex.ts";

type Of<Kind extends Expr["kind"]> = Extract<Expr, { readonly kind: Kind }>;

export function evaluate(machine: Machine, expr: Expr, env: Env): Value {
  switch (expr.kind) {
    case "literal":
      return expr.value;
    case "field":
      return lexicalField(machine, outer(env, expr.up), expr.key, expr);
    case "computedField": {
      const home = outer(env, expr.up);
      const name = concrete(
        machine,
        evaluate(machine, expr.label(), home),
        { env, at: expr.at },
        "dynamic field",
      );
      if (typeof name === "string") return lexicalField(machine, home, name, expr);
      return isFailure(name) ? name : isObstacle(name) ? UNKNOWN : conflict("invalid field label", expr.at);
    }
    case "let":
      return inlineVertex(expr.value(), outer(env, expr.up), expr.name);
    case "element":
    case "label": {
      const { element, label, marks } = outer(env, expr.up);
      machine.note(marks);
      if (expr.kind === "element") return element ?? UNKNOWN;
      if (element?.type === "vertex") machine.note(element.labelMarks);
      return label ?? UNKNOWN;
    }
    case "self":
      return outer(env, expr.up).vertex.place;
    case "vertex":
      return expr.vertex;
    case "select":
      return select(machine, evaluate(machine, expr.target, env), expr.key, expr, env);
    case "index":
      return index(machine, expr, env);
    case "slice":
      return slice(machine, expr, env);
    case "error":
      return (expr.fatal ? conflict : incomplete)(expr.message, expr.at);
    case "unary":
      return unary(machine, expr.operator, evaluate(machine, expr.operand, env), { env, at: expr.at });
    case "bound":
      return bound(machine, expr.operator, evaluate(machine, expr.operand, env), { env, at: expr.at });
    case "binary": {
      const site = { env, at: expr.at };
      let value = evaluate(machine, expr.first, env);
      for (const { operator, operand } of expr.steps) {
        value = binary(machine, operator, value, evaluate(machine, operand, env), site);
      }
      return value;
    }
    case "exists": {
      const site = { env, at: expr.at };
      // An error anywhere in a struct that is written in place spoils what is selected from it.
      const base = baseOf(expr.operand);
      const spoilt =
        base !== expr.operand &&
        isComposite(base) &&
        exists(machine, evaluate(machine, base, env), site) === false;
      const found = !spoilt && exists(machine, evaluate(machine, expr.operand, env), site);
      return typeof found === "boolean" ? found !== expr.negated : found;
    }
    case "interpolation":
      return interpolate(machine, evaluateAll(machine, expr.parts, env), expr.bytes, { env, at: expr.at });
    case "call": {
      const result = call(machine, expr, env);
      return isExpansion(result) ? inlineVertex(expr, env) : result;
    }
    default:
      return inlineVertex(expr, env);
  }
}

function evaluateAll(machine: Machine, exprs: readonly Expr[], env: Env): Value[] {
  return exprs.map((expr) => evaluate(machine, expr, env));
}

function baseOf(expr: Expr): Expr {
  return expr.kind === "select" ? baseOf(expr.target) : expr;
}

/** The one vertex that an expression has in an environment. */
export function inlineVertex(expr: Expr, env: Env, label?: Key): Vertex {
  let vertex = env.inline?.get(expr);
  if (vertex === undefined)
    (env.inline ??= new Map<Expr, Vertex>()).set(expr, (vertex = Vertex.inline(expr, env, label)));
  return vertex;
}

function lexicalField(machine: Machine, { vertex }: Env, key: Key, { at }: Expr): Value {
  if (vertex.state === "fresh") machine.force(vertex);
  return lookUp(machine, vertex, key, at);
}

/** The vertex that a selection, index or slice reaches into. */
function container(machine: Machine, value: Value, target: Expr): Vertex | Obstacle {
  if (isObstacle(value)) return isFailure(value) ? value : UNKNOWN;
  if (!isVertex(value)) return notContainer(value, target);
  const vertex = settle(machine, value, target.at);
  if (vertex.type === "failure") return vertex;
  if (isAmbiguous(vertex)) return unresolved(machine, vertex, target.at);
  if (vertex.state === "running" || vertex.isStruct || vertex.isList) return vertex;
  machine.note(vertex.marks);
  if (vertex.unknown && vertex.scalar === undefined) return UNKNOWN;
  return vertex.members === undefined ? (vertex.failure ?? notContainer(vertex, target)) : vertex;
}

function notContainer(value: Exclude<Value, Failure>, { at }: Expr): Failure {
  const kinds = kindsOf(value);
  if ((kinds & (STRUCT | LIST)) === 0) {
    return conflict(`invalid operand ${textOf(at)} (found ${formatKinds(kinds)}, want list or struct)`, at);
  }
  const failure = incomplete(`${textOf(at)} is incomplete (type ${formatKinds(kinds)})`, at);
  return failure.blaming(isVertex(value) ? value : undefined);
}

function select(machine: Machine, value: Value, key: Key, expr: Of<"select" | "index">, env: Env): Value {
  const vertex = container(machine, value, expr.target);
  if (vertex.type !== "vertex") return vertex;
  if (typeof key === "string" && vertex.kinds !== STRUCT && (vertex.kinds & STRUCT) === 0) {
    if (vertex.isList)
      return conflict(
        `invalid list index ${textOf(expr.kind === "index" ? expr.index.at : expr.at)} (type string)`,
        expr.at,
      );
    return notContainer(vertex, expr.target);
  }
  const supplied = typeof key === "string" ? machine.slots?.select(env, vertex, key, expr.at) : undefined;
  return supplied ?? unfinishedBy(machine, vertex, env) ?? lookUp(machine, vertex, key, expr.at);
}

/**
 * What could not be evaluated in a struct might have changed any field, so none can be selected from outside.
 * Comprehensions are run for this only where nothing else would report them, and never from within another,
 * which could make a cycle where there is none.
 */
function unfinishedBy(machine: Machine, vertex: Vertex, env: Env): Failure | undefined {
  const guards = vertex.regular ? undefined : vertex.members?.guards;
  if (vertex.failure === undefined && guards === undefined) return undefined;
  if (vertex.state !== "done" || vertex.tentative || isWithin(env.vertex, vertex)) return undefined;
  const idle = guards !== undefined && !machine.stack.some((frame) => frame instanceof Clauses);
  const failure = idle ? checkLevel(machine, vertex, false) : vertex.failure;
  if (failure?.type !== "failure" || failure.code === "cycle") return undefined;
  machine.note(vertex.marks);
  return failure;
}

function index(machine: Machine, expr: Of<"index">, env: Env): Value {
  const { at } = expr;
  const value = evaluate(machine, expr.target, env);
  const key = concrete(
    machine,
    evaluate(machine, expr.index, env),
    { env, at: expr.index.at },
    "index",
    INT | STRING,
  );
  if (typeof key === "string") return select(machine, value, key, expr, env);
  const list = container(machine, value, expr.target);
  if (list.type === "failure") return list;
  if (isFailure(key)) return key;
  if (isObstacle(key) || list.type === "unknown") return UNKNOWN;
  if (typeof key !== "bigint") {
    const type = formatKinds(kindsOf(key));
    return conflict(() => `invalid index ${describe(machine, key)} (invalid type ${type})`, at);
  }
  if (key < 0n) return conflict(`invalid index ${key} (index must be non-negative)`, at);
  if (list.state === "running") list.agenda?.run(machine, list, true);
  machine.note(list.marks);
  const items = list.members?.items;
  const item = items?.[Number(key)];
  if (list.failure !== undefined) return list.failure;
  if (item !== undefined) return item;
  if (list.state === "running") {
    machine.watch(list);
    return circular(list, at);
  }
  if (items === undefined) return conflict(`invalid index ${key} (found int, want string)`, at);
  const open = list.members?.rest !== undefined;
  return (open ? incomplete : conflict)(`index out of range [${key}] with length ${items.length}`, at);
}

function slice(machine: Machine, expr: Of<"slice">, env: Env): Value {
  const { at } = expr;
  const site = { env, at };
  const whole = concrete(machine, evaluate(machine, expr.target, env), site, "slice", LIST | BYTES);
  if (isFailure(whole)) return whole;
  const [low, high] = [expr.low, expr.high].map((end) => end && sliceIndex(machine, end, site));
  if (typeof low === "object" && isFailure(low)) return low;
  if (typeof high === "object" && isFailure(high)) return high;
  if (isObstacle(whole) || typeof low === "object" || typeof high === "object")
    return unknownOf(kindsOf(whole));
  const items = isVertex(whole) ? whole.members?.items : whole instanceof Uint8Array ? whole : undefined;
  if (items === undefined) {
    return conflict(
      () => `cannot slice ${describe(machine, whole)} (type ${formatKinds(kindsOf(whole))})`,
      at,
    );
  }
  if (isVertex(whole) && whole.tentative) return incomplete("unresolved disjunction", at);
  const [from, to] = [low ?? 0, high ?? items.length];
  if (to > items.length) return conflict(`index ${to} out of range`, at);
  if (from > to) return conflict(`invalid slice index: ${from} > ${to}`, at);
  if (items instanceof Uint8Array) return items.slice(from, to);
  return Vertex.inline(
    listOf(
      items.slice(from, to).map((item) => referenceTo(item, at)),
      at,
    ),
    env,
  );
}

function sliceIndex(machine: Machine, expr: Expr, site: Site): number | Obstacle {
  const value = concrete(machine, evaluate(machine, expr, site.env), site, "slice index", INT);
  if (isObstacle(value)) return value;
  if (typeof value === "bigint")
    return value < 0n ? conflict("cannot convert negative number to uint64", expr.at) : Number(value);
  const type = formatKinds(kindsOf(value));
  return conflict(
    () => `cannot use ${describe(machine, value)} (type ${type}) as type int in slice index`,
    expr.at,
  );
}

export function call(machine: Machine, expr: Of<"call">, env: Env): Value | Expansion {
  const { at } = expr;
  let callee = evaluate(machine, expr.callee, env);
  if (isVertex(callee)) callee = settle(machine, callee, at);
  if (isVertex(callee)) {
    machine.note(callee.marks);
    callee = callee.failure ?? callee.constraints?.find(({ type }) => type === "function") ?? callee;
  }
  if (isObstacle(callee)) return callee;
  if (isScalar(callee) || callee.type !== "function") {
    return ((kindsOf(callee) & FUNCTION) === 0 ? conflict : incomplete)(
      `cannot call non-function ${textOf(expr.callee.at)} (type ${formatKinds(kindsOf(callee))})`,
      at,
    );
  }
  machine.step(at);
  return callee.call(
    machine,
    // A definition is passed as a copy, which is what closes it.
    expr.arguments.map((argument) =>
      namesDefinition(argument) ? inlineVertex(argument, env) : evaluate(machine, argument, env),
    ),
    { env, at },
  );
}
