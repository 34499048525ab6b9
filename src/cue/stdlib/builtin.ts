/**
 * The contract between the evaluator and the standard library. A builtin is a plain function of plain data.
 * The evaluator checks the kinds of arguments, withholds the call while one is incomplete or unknown, and puts
 * the marks of all that was read on the result, so no builtin knows of either.
 */
import type { Numeric } from "../number/decimal.ts";

export type Kind = "null" | "bool" | "int" | "float" | "string" | "bytes" | "list" | "struct";

export type Scalar = null | boolean | string | Numeric | Uint8Array;

/** A concrete value with defaults applied. A struct has its regular fields, in order. */
export type Data = Scalar | readonly Data[] | ReadonlyMap<string, Data>;

/** Data in which a handle stands for the value it was made from, as a reference to it would. */
export type Result = Scalar | Handle | readonly Result[] | ReadonlyMap<string, Result>;

export type Strictness = "errors" | "required" | "concrete";

/**
 * A value that need not be concrete. Where an answer turns on something incomplete, unknown or wrong, a method
 * throws whatever the evaluator likes, and builtins let that pass.
 */
export abstract class Handle {
  abstract data(): Data;
  /** Undefined where `data` would throw because the value is incomplete. */
  abstract dataIfConcrete(): Data | undefined;
  /** The elements, if the value or its default is a list. */
  abstract elements(): readonly Handle[] | undefined;
  /** How many regular fields a struct has. */
  abstract fieldCount(): number;
  /** Whether unification could still add elements (`[1, ...]`) or fields, or overrule a default. */
  abstract isOpen(): boolean;
  /** Whether both are the same value, defaults applied. `int` equals `int`; `1` and `1.0` differ. */
  abstract equals(other: Handle): boolean;
  /**
   * The message of the first error in `this & value`, if any. From `required` on, a missing required field
   * is one, and with `concrete` so is any regular field that is not concrete.
   */
  abstract mismatch(value: Result, strictness: Strictness): string | undefined;
  /** `(this & fields)[label]`, for a struct that is used as a function. */
  abstract apply(fields: ReadonlyMap<string, Result>, label: string): Data;
  /** As an error message shows the value. */
  abstract toString(): string;
}

export type Argument = Data | Handle;

export interface Parameter<T = unknown> {
  /** In `cannot use 1 (type int) as NAME in argument 1 to strings.ToUpper`. */
  readonly name: string;
  readonly kinds: readonly Kind[];
  /**
   * `data`: concrete throughout. `handle`: the default is chosen and is of one of `kinds`, but what is inside
   * may be anything. `schema`: a handle on the value as it stands, which may be `int` or a disjunction.
   */
  readonly form: "data" | "handle" | "schema";
  /** Makes a last parameter optional: the evaluator passes this in place of a missing argument. */
  readonly fallback?: Data;
  /** The library's own step from what the evaluator passes to what the function takes. */
  read(argument: Argument, index: number): T;
}

export interface Builtin {
  readonly type: "function";
  readonly parameters: readonly Parameter[];
  /**
   * It returns a bool, and a call without the first argument (or its bare name, if it has one parameter) is a
   * constraint on values of that parameter's kinds. False or a `BuiltinError` rejects the value.
   */
  readonly validator: boolean;
  /** Takes one argument for each parameter. Throws `BuiltinError` or `NumberError`. */
  call(args: readonly Argument[]): Result;
  /** Why a validator gave false. Its message follows `(does not satisfy list.MinItems(3)): `. */
  explain?(args: readonly Argument[]): BuiltinError | undefined;
}

export type Member =
  | Builtin
  | { readonly type: "constant"; readonly value: Data }
  /** A CUE expression that refers to nothing outside itself. */
  | { readonly type: "source"; readonly text: string };

export type BuiltinPackage = ReadonlyMap<string, Member>;

/** The evaluator puts `error in call to strings.Repeat: ` before the message. */
export class BuiltinError extends Error {
  /** `incomplete`: further unification could still satisfy the validator, as with too few fields. */
  readonly code: "conflict" | "incomplete" | "limit" | "unsupported";

  constructor(message: string, code: BuiltinError["code"] = "conflict") {
    super(message);
    this.code = code;
  }
}

export function isList(value: Result | undefined): value is readonly Result[] {
  return Array.isArray(value);
}

export function isStruct(value: Result | undefined): value is ReadonlyMap<string, Result> {
  return value instanceof Map;
}

export function kindOf(value: Data): Kind {
  if (value === null) return "null";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "string") return "string";
  if (typeof value === "bigint") return "int";
  if (value instanceof Uint8Array) return "bytes";
  if (isList(value)) return "list";
  return isStruct(value) ? "struct" : "float";
}
