import { PravoError } from "../model/diagnostic.ts";
import { counted } from "../model/text.ts";

const MOST_SHOWN = 20;

/** Throws the failures of one walk as one error. A bug outranks them, so that it is not hidden. */
export function throwAll(errors: readonly unknown[]): void {
  const distinct = new Map<string, PravoError>();
  for (const error of errors) {
    if (!(error instanceof PravoError)) throw error;
    distinct.set(error.message, error);
  }
  const [first, ...others] = distinct.values();
  if (!first) return;
  if (others.length === 0) throw first;
  const all = [first, ...others];
  const messages = all.slice(0, MOST_SHOWN).map((error) => error.message);
  if (all.length > MOST_SHOWN) messages.push(`... and ${counted(all.length - MOST_SHOWN, "more error")}`);
  const hints = new Set(all.slice(0, MOST_SHOWN).flatMap((error) => error.hint ?? []));
  throw new PravoError(first.kind, messages.join("\n\n"), { hint: [...hints].join("\n") || undefined });
}

/** Like `Promise.all`, but leaves no call running behind a failure, and throws all the failures. */
export async function settleAll<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  const results = await Promise.allSettled(promises);
  throwAll(results.flatMap((result): unknown[] => (result.status === "rejected" ? [result.reason] : [])));
  return Promise.all(promises);
}

export function interrupted(): PravoError {
  return new PravoError("failure", "interrupted", {
    hint: 'All that finished is recorded. Run "pravo plan" to see what is left.',
  });
}

/** For what the engine's own order of work guarantees. */
export function certain<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`${what} is missing`);
  return value;
}
