import { RE2JS, RE2JSException } from "re2js";
import { BuiltinError } from "./builtin.ts";

const MOST_CACHED = 1000;
const cache = new Map<string, RE2JS>();

/** Compiles RE2 syntax, which matches in linear time. Throws `BuiltinError`. */
export function compileRegex(pattern: string): RE2JS {
  const cached = cache.get(pattern);
  if (cached) return cached;
  try {
    const regex = RE2JS.compile(pattern);
    if (cache.size >= MOST_CACHED) cache.clear();
    cache.set(pattern, regex);
    return regex;
  } catch (error) {
    throw error instanceof RE2JSException ? new BuiltinError(error.message) : error;
  }
}

/** The operator `=~`. */
export function matches(pattern: string, subject: string | Uint8Array): boolean {
  return compileRegex(pattern).test(subject);
}
