/** Values on one line, as error messages show them. */
import { isNumeric } from "../number/decimal.ts";
import { formatNumber } from "../number/text.ts";
import type { Scalar } from "../stdlib/builtin.ts";
import { quote, quoteBytes } from "../syntax/quote.ts";
import { OPTIONAL, PRESENT, REQUIRED } from "./expr.ts";
import { formatKey } from "./key.ts";
import type { Machine } from "./machine.ts";
import { presenceOf } from "./members.ts";
import { declaredFields } from "./struct.ts";
import { ANY, formatKinds, isScalar, type Value } from "./value.ts";
import type { Vertex } from "./vertex.ts";

const DEEPEST = 3;
const MOST_MEMBERS = 30;

export function describeScalar(scalar: Scalar): string {
  if (typeof scalar === "string") return quote(scalar);
  if (scalar instanceof Uint8Array) return quoteBytes(scalar);
  return isNumeric(scalar) ? formatNumber(scalar) : String(scalar);
}

export function describe(machine: Machine, value: Value, depth = 0): string {
  if (isScalar(value)) return describeScalar(value);
  switch (value.type) {
    case "failure":
      return "_|_";
    case "unknown":
    case "type":
      return formatKinds(value.kinds);
    case "bound":
      return value.operator + describe(machine, value.limit, depth);
    case "function":
      return value.name;
    case "validator":
      if (value.arguments.length === 0 || value.opens) return value.name;
      return `${value.name}(${value.arguments.map((argument) => describe(machine, argument, depth)).join(", ")})`;
    case "vertex":
      return describeVertex(machine, value, depth);
  }
}

function describeVertex(machine: Machine, vertex: Vertex, depth: number): string {
  if (!machine.force(vertex)) return formatKinds(vertex.kinds);
  machine.note(vertex.marks);
  if (vertex.failure?.fatal === true) return "_|_";
  const disjuncts = vertex.decision?.disjuncts ?? [];
  if (disjuncts.length > 0) {
    const defaults = disjuncts.filter(({ rank }) => rank === "default");
    return joined(defaults.length > 0 ? defaults : disjuncts, " | ", (one) =>
      describe(machine, one.vertex, depth),
    );
  }
  if (vertex.scalar !== undefined) return describeScalar(vertex.scalar);
  if (vertex.isList) {
    const items = vertex.members?.items ?? [];
    return depth >= DEEPEST
      ? "[...]"
      : `[${joined(items, ",", (item) => describe(machine, item, depth + 1))}]`;
  }
  if (vertex.isStruct) return depth >= DEEPEST ? "{...}" : `{${describeFields(machine, vertex, depth + 1)}}`;
  const constraints = vertex.constraints ?? [];
  const parts = constraints.map((constraint) => describe(machine, constraint, depth + 1));
  const implied = constraints.reduce((kinds, constraint) => kinds & constraint.kinds, ANY);
  if (parts.length === 0 || implied !== vertex.kinds) parts.push(formatKinds(vertex.kinds));
  return parts.join(" & ");
}

function describeFields(machine: Machine, vertex: Vertex, depth: number): string {
  const fields = declaredFields(machine, vertex).flatMap((field) => {
    const presence = presenceOf(machine, field);
    const suffix =
      presence === PRESENT ? "" : presence === REQUIRED ? "!" : presence === OPTIONAL ? "?" : undefined;
    return suffix === undefined ? [] : [{ field, label: formatKey(field.label) + suffix }];
  });
  return joined(fields, ",", ({ field, label }) => `${label}:${describe(machine, field, depth)}`);
}

function joined<T>(members: readonly T[], separator: string, show: (member: T) => string): string {
  const shown = members.slice(0, MOST_MEMBERS).map(show);
  return (members.length > MOST_MEMBERS ? [...shown, "..."] : shown).join(separator);
}
