// Readers for JSON that others wrote. A value of the wrong shape reads as absent.

export function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function entriesAt(json: unknown, ...path: readonly string[]): [string, unknown][] {
  const value = memberAt(json, ...path);
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

export function memberAt(json: unknown, ...path: readonly string[]): unknown {
  return path.reduce((value, key) => entriesAt(value).find(([name]) => name === key)?.[1], json);
}

export function textAt(json: unknown, ...path: readonly string[]): string | undefined {
  const value = memberAt(json, ...path);
  return typeof value === "string" ? value : undefined;
}

export function listAt(json: unknown, ...path: readonly string[]): readonly unknown[] {
  const value = memberAt(json, ...path);
  return Array.isArray(value) ? value : [];
}

export function textsAt(json: unknown, ...path: readonly string[]): string[] {
  return listAt(json, ...path).filter((item) => typeof item === "string");
}
