import { formatPath } from "../../model/path.ts";
import type { Type } from "../../model/type.ts";

/** A value and its type disagree. The message holds no value, which could be a secret. */
export class Mismatch extends Error {
  readonly path: (string | number)[] = [];

  static expected({ kind }: Type): Mismatch {
    return new Mismatch(`is not ${kind === "object" ? "an" : "a"} ${kind}`);
  }

  /** The path is gathered while the error unwinds, so that values that fit pay nothing for it. */
  static within(step: string | number, error: unknown): unknown {
    if (error instanceof Mismatch) error.path.unshift(step);
    return error;
  }

  describe(): string {
    return `${this.path.length > 0 ? formatPath(this.path) : "the value"} ${this.message}`;
  }
}
