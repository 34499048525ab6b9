/** The types that builtins take. The evaluator has checked an argument's kind; these check what is finer. */
import { isUtf8 } from "node:buffer";
import { isNumeric, type Numeric } from "../number/decimal.ts";
import { type Argument, type Data, Handle, isList, type Kind, kindOf, type Parameter } from "./builtin.ts";
import { fail, show } from "./define.ts";
import { bufferOf, textOf } from "./utf8.ts";

const EVERY_KIND: readonly Kind[] = ["null", "bool", "int", "float", "string", "bytes", "list", "struct"];

function plain<T extends Argument>(
  name: string,
  kinds: readonly Kind[],
  accepts: (argument: Argument) => argument is T,
): Parameter<T> {
  const read = (argument: Argument): T => {
    if (!accepts(argument)) throw new TypeError(`a builtin was given ${show(argument)} as ${name}`);
    return argument;
  };
  return { name, kinds, form: "data", read };
}

export function refine<T, U>(base: Parameter<T>, convert: (value: T, index: number) => U): Parameter<U> {
  return { ...base, read: (argument, index) => convert(base.read(argument, index), index) };
}

function dataOf(name: string, kinds: readonly Kind[]): Parameter<Data> {
  return plain(name, kinds, (argument): argument is Data => !(argument instanceof Handle));
}

function handleOf(name: string, kinds: readonly Kind[]): Parameter<Handle> {
  return { ...plain(name, kinds, (argument) => argument instanceof Handle), form: "handle" };
}

function listOf<T extends Data>(name: string, accepts: (item: Data) => item is T): Parameter<T[]> {
  return refine(dataOf("list", ["list"]), (items, index) =>
    (isList(items) ? items : []).map((item, position) => {
      if (accepts(item)) return item;
      const where = `invalid list element ${position} in argument ${index} to call`;
      return fail(`${where}: cannot use value ${show(item)} (${kindOf(item)}) as ${name}`);
    }),
  );
}

export function elementsOf(list: Handle): readonly Handle[] {
  return list.elements() ?? fail(`cannot use value ${String(list)} (type ${kindOf(list.data())}) as list`);
}

const isString = (argument: Argument): argument is string => typeof argument === "string";

export const bool = plain("bool", ["bool"], (argument) => typeof argument === "boolean");
export const string = plain("string", ["string"], isString);
export const integer = plain("int", ["int"], (argument) => typeof argument === "bigint");
export const number: Parameter<Numeric> = plain("number", ["int", "float"], isNumeric);
export const data = dataOf("_", EVERY_KIND);
export const anyList = refine(data, (value) =>
  isList(value) ? value : fail(`cannot use value ${show(value)} (type ${kindOf(value)}) as list`),
);
export const strings = listOf("string", isString);
export const numbers = listOf("number", isNumeric);

const stringOrBytes = plain(
  "(string|bytes)",
  ["string", "bytes"],
  (argument) => isString(argument) || argument instanceof Uint8Array,
);
export const bytes = refine(stringOrBytes, bufferOf);
export const text = refine(stringOrBytes, (value) =>
  isString(value) || isUtf8(value) ? textOf(value) : fail("illegal UTF-8 encoding"),
);

export const int64 = refine(integer, (value, index) =>
  BigInt.asIntN(64, value) === value ? value : fail(`int ${value} overflows int64 in argument ${index}`),
);

/** A count or an index, whose precision matters only while it is small. */
export const int = refine(int64, Number);

export const uint = refine(int, (value, index) =>
  value >= 0 ? value : fail(`cannot use ${value} (type int) as uint64 in argument ${index + 1}`),
);

export const float64 = refine(number, (value, index) => {
  const float = Number(String(value));
  return Number.isFinite(float)
    ? float
    : fail(`cannot use ${String(value)} (type float) as float64 in argument ${index}: value was rounded up`);
});

export const anyHandle = handleOf("_", EVERY_KIND);
export const listHandle = handleOf("list", ["list"]);
export const structHandle = handleOf("struct", ["struct"]);
export const elements = refine(listHandle, elementsOf);
export const schema: Parameter<Handle> = { ...anyHandle, form: "schema" };
