import type { Path } from "./path.ts";

/** What a provider has to say about a call. */
export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail?: string;
  readonly attribute?: Path;
}

const EXIT_CODES = { failure: 1, stale: 3, locked: 4, policy: 5, specification: 6, damaged: 7 } as const;

export type ErrorKind = keyof typeof EXIT_CODES;

/** A failure that a user can act on. Any other exception is a bug in pravo. */
export class PravoError extends Error {
  override readonly name = "PravoError";
  readonly kind: ErrorKind;
  /** What to do next. */
  readonly hint: string | undefined;

  constructor(kind: ErrorKind, message: string, options: { hint?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.kind = kind;
    this.hint = options.hint;
  }

  get exitCode(): number {
    return EXIT_CODES[this.kind];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For what can be done without a sound specification. Damage to the log is never passed over. */
export function unlessRefused<Result>(attempt: Promise<Result>): Promise<Result | undefined> {
  return attempt.catch((error: unknown) => {
    if (error instanceof PravoError && error.kind !== "damaged") return undefined;
    throw error;
  });
}
