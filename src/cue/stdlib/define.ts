/** How packages declare their members. */
import { formatNumber } from "../number/text.ts";
import { quote, quoteBytes } from "../syntax/quote.ts";
import {
  type Argument,
  type Builtin,
  BuiltinError,
  type BuiltinPackage,
  type Data,
  Handle,
  isList,
  isStruct,
  type Member,
  type Parameter,
  type Result,
} from "./builtin.ts";

type Values<P extends readonly Parameter[]> = { [I in keyof P]: P[I] extends Parameter<infer T> ? T : never };

export function definePackage(members: Readonly<Record<string, Member>>): BuiltinPackage {
  return new Map(Object.entries(members));
}

export function constant(value: Data): Member {
  return { type: "constant", value };
}

export function constants(values: Readonly<Record<string, Data>>): Record<string, Member> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, constant(value)]));
}

export function source(text: string): Member {
  return { type: "source", text };
}

export function func<const P extends readonly Parameter[]>(
  parameters: P,
  body: (...values: Values<P>) => Result,
): Builtin {
  const call = (args: readonly Argument[]): Result => body(...read(parameters, args));
  // Through a handle the evaluator runs, and its own overflows are for it to report.
  const isPlain = parameters.every(({ form }) => form === "data");
  return {
    type: "function",
    parameters,
    validator: false,
    call: isPlain ? (args) => bounded(() => call(args)) : call,
  };
}

/** A function that is a validator too. A body that returns an error, and does not throw it, means false. */
export function predicate<const P extends readonly Parameter[]>(
  parameters: P,
  body: (...values: Values<P>) => boolean | BuiltinError,
): Builtin {
  return {
    type: "function",
    parameters,
    validator: parameters.at(-1)?.fallback === undefined,
    call: (args) => body(...read(parameters, args)) === true,
    explain(args) {
      const verdict = body(...read(parameters, args));
      return typeof verdict === "boolean" ? undefined : verdict;
    },
  };
}

function read<P extends readonly Parameter[]>(parameters: P, args: readonly Argument[]): Values<P> {
  return parameters.map((parameter, index) => parameter.read(args[index] ?? null, index)) as Values<P>;
}

export function fail(message: string): never {
  throw new BuiltinError(message);
}

export function struct<T extends Result>(fields: Readonly<Record<string, T>>): ReadonlyMap<string, T> {
  return new Map(Object.entries(fields));
}

const MOST = { elements: 1_000_000, cells: 5_000_000, characters: 64 * 1024 * 1024, bits: 1024 * 1024 };

/** Refuses a result before it is built. */
export function limitSize(size: number | bigint, unit: keyof typeof MOST): void {
  if (size > MOST[unit]) throw new BuiltinError(`result is larger than ${MOST[unit]} ${unit}`, "limit");
}

/** Turns the runtime's own limits, on the stack and on the length of a string, into a builtin's error. */
export function bounded<T>(compute: () => T): T {
  try {
    return compute();
  } catch (error) {
    throw error instanceof RangeError
      ? new BuiltinError("input is too large or too deeply nested", "limit")
      : error;
  }
}

/** A value as error messages show it. */
export function show(value: Argument): string {
  if (typeof value === "string") return quote(value);
  if (value === null || typeof value === "boolean" || value instanceof Handle) return String(value);
  if (value instanceof Uint8Array) return quoteBytes(value);
  if (isList(value)) return `[${value.map(show).join(",")}]`;
  if (isStruct(value)) return `{${[...value].map(([label, field]) => `${label}:${show(field)}`).join(",")}}`;
  return formatNumber(value);
}
