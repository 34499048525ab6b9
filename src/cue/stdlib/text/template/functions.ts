import { fail } from "../../define.ts";
import { escapeQuery } from "../../net/url.ts";
import { bufferOf, compareStrings } from "../../utf8.ts";
import { escapeHtmlForTemplate, escapeJavaScript } from "../escape.ts";
import { printf } from "./printf.ts";
import { isFields, isTrue, itemsOf, showValue, typeName, type Value } from "./value.ts";

export interface TemplateFunction {
  readonly least: number;
  readonly most: number;
  call(args: readonly Value[]): Value;
}

function taking(least: number, most: number, body: (...args: Value[]) => Value): TemplateFunction {
  return { least, most, call: (args) => body(...args) };
}

/** A space goes between two operands if neither is a string. */
function print(...args: Value[]): string {
  const isText = (index: number): boolean => typeof args[index] === "string";
  return args
    .map((arg, index) => (index === 0 || isText(index) || isText(index - 1) ? "" : " ") + showValue(arg))
    .join("");
}

function escaper(escape: (text: string) => string): TemplateFunction {
  return taking(0, Infinity, (...args) => escape(print(...args.map((arg) => arg ?? "<no value>"))));
}

function equal(left: Value, right: Value): boolean {
  if (left === null || right === null) return left === right;
  if (typeof left !== typeof right) fail("incompatible types for comparison");
  return typeof left === "object" ? fail(`non-comparable type ${typeName(left)}`) : left === right;
}

function order(left: Value, right: Value): number {
  if (typeof left === "object" || typeof right === "object") fail("invalid type for comparison");
  if (typeof left !== typeof right) fail("incompatible types for comparison");
  if (typeof left === "boolean") fail("invalid type for comparison");
  if (typeof left === "string") return compareStrings(left, String(right));
  return typeof right === "bigint" && typeof left === "bigint"
    ? Number(left - right)
    : Number(left) - Number(right);
}

/** Strings are measured, indexed and sliced as bytes. */
function sequence(value: Value, what: string): readonly Value[] {
  return (
    itemsOf(typeof value === "string" ? bufferOf(value) : value) ?? fail(`${what} of type ${typeName(value)}`)
  );
}

function position(index: Value, most: number): number {
  if (typeof index !== "bigint") fail(`cannot index slice/array with type ${typeName(index)}`);
  return index >= 0 && index <= most ? Number(index) : fail(`index out of range: ${index}`);
}

function lookUp(value: Value, key: Value): Value {
  if (isFields(value)) {
    return typeof key === "string"
      ? (value.get(key) ?? null)
      : fail(`value has type ${typeName(key)}; should be string`);
  }
  const items = sequence(value, "can't index item");
  return items[position(key, items.length - 1)] ?? null;
}

function slice(value: Value, ...bounds: Value[]): Value {
  const items = sequence(value, "can't slice item");
  const [start = 0, end = items.length] = bounds.map((bound) => position(bound, items.length));
  if (start > end) fail(`invalid slice index: ${start} > ${end}`);
  if (typeof value === "string") return bufferOf(value).toString("utf8", start, end);
  return value instanceof Uint8Array ? value.subarray(start, end) : items.slice(start, end);
}

/** `and` and `or` give their last operand here: the caller stops evaluating at the one that decides. */
const lastOperand = taking(1, Infinity, (...args) => args.at(-1) ?? null);

export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map(
  Object.entries({
    and: lastOperand,
    or: lastOperand,
    not: taking(1, 1, (value) => !isTrue(value)),
    eq: taking(2, Infinity, (first, ...others) => others.some((other) => equal(first, other))),
    ne: taking(2, 2, (left, right) => !equal(left, right)),
    lt: taking(2, 2, (left, right) => order(left, right) < 0),
    le: taking(2, 2, (left, right) => order(left, right) <= 0),
    gt: taking(2, 2, (left, right) => order(left, right) > 0),
    ge: taking(2, 2, (left, right) => order(left, right) >= 0),
    len: taking(1, 1, (value) => BigInt(isFields(value) ? value.size : sequence(value, "len").length)),
    index: taking(1, Infinity, (value, ...keys) => keys.reduce(lookUp, value)),
    slice: taking(1, 4, slice),
    call: taking(1, Infinity, (value) => fail(`non-function of type ${typeName(value)}`)),
    print: taking(0, Infinity, print),
    println: taking(0, Infinity, (...args) => `${args.map((arg) => showValue(arg)).join(" ")}\n`),
    printf: taking(1, Infinity, (format, ...args) =>
      typeof format === "string" ? printf(format, args) : fail(`expected string; found ${showValue(format)}`),
    ),
    html: escaper(escapeHtmlForTemplate),
    js: escaper(escapeJavaScript),
    urlquery: escaper(escapeQuery),
  }),
);
