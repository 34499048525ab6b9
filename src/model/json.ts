import { ExactNumber } from "./number.ts";
import { startsWith, type MarkedValue, type Path } from "./path.ts";
import { byText } from "./text.ts";
import { elementsOf, isObject, mapMembers, unknown, unwrap, type Value } from "./value.ts";

/** What `formatJson` takes: plain data with values anywhere in it. Undefined fields are left out. */
export type Document =
  | Value
  | number
  | readonly Document[]
  | { readonly [key: string]: Document | undefined };

/** JSON with every digit of every number. Keys of values are sorted; an unknown is `{"$unknown":true}`. */
export function formatJson(document: Document, indent = ""): string {
  const colon = indent === "" ? ":" : ": ";
  /** `margin` starts each line at this depth, and so is empty where there is no indent. */
  const write = (node: Document, margin: string): string => {
    if (node === unknown) return write({ $unknown: true }, margin);
    if (typeof node !== "object" || node === null) return JSON.stringify(node);
    if (Object.getPrototypeOf(node) === Object.prototype)
      return writeFields(Object.entries(node as Record<string, Document | undefined>), margin);
    const value = unwrap(node as Value);
    if (value instanceof ExactNumber) return value.text;
    if (isObject(value))
      return writeFields(
        [...value].sort((a, b) => byText(a[0], b[0])),
        margin,
      );
    const inner = margin + indent;
    const items = elementsOf(value)?.map((item) => inner + write(item, inner));
    return items ? enclose("[", items, "]", margin) : write(value, margin);
  };
  const writeFields = (
    fields: readonly (readonly [string, Document | undefined])[],
    margin: string,
  ): string => {
    const inner = margin + indent;
    const parts: string[] = [];
    for (const [key, member] of fields) {
      if (member !== undefined) parts.push(inner + JSON.stringify(key) + colon + write(member, inner));
    }
    return enclose("{", parts, "}", margin);
  };
  return write(document, indent === "" ? "" : "\n");
}

function enclose(open: string, parts: readonly string[], close: string, margin: string): string {
  return parts.length === 0 ? open + close : open + parts.join(",") + margin + close;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

/** Parses JSON without rounding a number. Throws SyntaxError. */
export function parseJson(text: string): Value {
  JSON.parse(text);
  // Each scalar becomes a string whose first letter says what it was.
  const tagged = text.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`,
  );
  return untag(JSON.parse(tagged));
}

function untag(json: unknown): Value {
  if (typeof json === "string") return json.startsWith("s") ? json.slice(1) : ExactNumber.of(json.slice(1));
  if (Array.isArray(json)) return json.map(untag);
  if (typeof json !== "object" || json === null) return json === null ? null : json === true;
  return new Map(Object.entries(json).map(([key, member]) => [key.slice(1), untag(member)]));
}

/** The value with `replace` applied at each sensitive place. */
export function replaceSensitive(
  { value, sensitive }: MarkedValue,
  replace: (secret: Value) => Value,
): Value {
  const visit = (current: Value, path: Path): Value => {
    const relevant = sensitive.filter((secret) => startsWith(secret, path));
    if (relevant.length === 0) return current;
    if (relevant.some((secret) => secret.length === path.length)) return replace(current);
    return mapMembers(current, (member, step) => visit(member, [...path, step]));
  };
  return visit(value, []);
}

/** Optional fields vanish when they are empty. */
export function unlessEmpty<Item>(items: readonly Item[] | undefined): readonly Item[] | undefined {
  return items?.length ? items : undefined;
}

/** The document as a value, for CUE to read. */
export function valueOf(document: Document): Value {
  if (typeof document === "number") return ExactNumber.of(document);
  if (Array.isArray(document)) return document.map(valueOf);
  if (
    typeof document !== "object" ||
    document === null ||
    Object.getPrototypeOf(document) !== Object.prototype
  ) {
    return document as Value;
  }
  const fields = Object.entries(document as Record<string, Document | undefined>);
  return new Map(
    fields.flatMap(([key, member]) => (member === undefined ? [] : [[key, valueOf(member)] as const])),
  );
}
