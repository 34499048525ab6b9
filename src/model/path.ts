import { elementsOf, isObject, unknown, unwrap, type Value } from "./value.ts";

/** A place inside a value: keys of objects and maps, positions in lists and sets. */
export type Path = readonly (string | number)[];

/** A value with the places in it that must not be shown. A path covers all that lies below it. */
export interface MarkedValue<V extends Value = Value> {
  readonly value: V;
  readonly sensitive: readonly Path[];
}

/** What is shown in such a place. */
export const MASK = "(sensitive)";

const IDENTIFIER = /^[\p{L}$][\p{L}\p{Nd}_$]*$/u;

/** A field name as CUE source: quoted unless it is the identifier of a regular field. */
export function formatLabel(label: string): string {
  return IDENTIFIER.test(label) ? label : JSON.stringify(label);
}

/** `tags.owner`, `rule[2]`, `dns."ap-south"`. */
export function formatPath(path: Path): string {
  let text = "";
  for (const step of path) {
    text += typeof step === "number" ? `[${step}]` : (text === "" ? "" : ".") + formatLabel(step);
  }
  return text;
}

/** The reverse of `formatPath`. It also takes `dns["ap-south"]` and `dns.ap-south`, which people type. */
export function parsePath(text: string): Path | undefined {
  const step = /\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|(?:^|(?<!^)\.)(?:("(?:[^"\\]|\\.)*")|([^.[\]"\s]+))/y;
  const path: (string | number)[] = [];
  while (step.lastIndex < text.length) {
    const match = step.exec(text);
    if (!match) return undefined;
    const [, index, key, quoted, bare] = match;
    const label = bare ?? (index === undefined ? unquote(key ?? quoted ?? "") : Number(index));
    if (label === undefined) return undefined;
    path.push(label);
  }
  return path.length > 0 ? path : undefined;
}

function unquote(quoted: string): string | undefined {
  try {
    return String(JSON.parse(quoted));
  } catch {
    return undefined;
  }
}

/** Whether `path` is `prefix` or lies below it. */
export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}

/** Undefined where nothing is; unknown anywhere below an unknown. */
export function valueAt(value: Value, path: Path): Value | undefined {
  let current: Value | undefined = value;
  for (const step of path) {
    if (current === undefined) return undefined;
    const plain = unwrap(current);
    if (plain === unknown) return unknown;
    if (typeof step === "number") current = elementsOf(plain)?.[step];
    else current = isObject(plain) ? plain.get(step) : undefined;
  }
  return current;
}
