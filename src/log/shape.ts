// Checks that JSON which is read back from a file has the shape that was written.

export type Check = (value: unknown) => boolean;

/** No text that pravo notes holds a NUL, which Node refuses in a path. */
export const isText: Check = (value) => typeof value === "string" && !value.includes("\0");
export const isFlag: Check = (value) => typeof value === "boolean";
export const isCount: Check = Number.isSafeInteger;

export function oneOf(...options: readonly unknown[]): Check {
  return (value) => options.includes(value);
}

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

/** Other fields may be there too. */
export function withFields(checks: Readonly<Record<string, Check>>): Check {
  return (value) =>
    typeof value === "object" &&
    value !== null &&
    Object.entries(checks).every(([name, check]) => check(Reflect.get(value, name)));
}
