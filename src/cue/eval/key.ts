import type { Selector } from "../host.ts";
import { quoteLabel } from "../syntax/quote.ts";

/** What names a member: a regular field's name, a list index, or a `Name`. */
export type Key = string | number | Name;

/** The name of a definition, hidden field, let or package. Names are compared by identity. */
export interface Name {
  readonly identifier: string;
}

const names = new Map<string, Name>();

/** The key of a field declared with an identifier. A hidden field belongs to the package that declares it. */
export function keyOf(identifier: string, importPath: string): Key {
  const hidden = identifier.startsWith("_");
  if (!hidden && !identifier.startsWith("#")) return identifier;
  const qualified = hidden ? `${identifier} ${importPath}` : identifier;
  let name = names.get(qualified);
  if (name === undefined) names.set(qualified, (name = { identifier }));
  return name;
}

export function isDefinition(key: Key): boolean {
  return typeof key === "object" && (key.identifier.startsWith("#") || key.identifier.startsWith("_#"));
}

export function formatKey(key: Selector): string {
  if (typeof key === "object") return key.identifier;
  return typeof key === "string" ? quoteLabel(key) : String(key);
}

/** As CUE prints a path in an error: `web.ports.0`. */
export function formatPath(path: readonly Selector[]): string {
  return path.map(formatKey).join(".");
}
