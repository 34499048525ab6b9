import { inspect } from "node:util";
import { messageOf, PravoError } from "../../src/model/diagnostic.ts";
import { hintLine, toned } from "../../src/render/text.ts";
import { stderr, stdout } from "./terminal.ts";

export interface Reporting {
  /** Also print the error as a document on standard output. */
  json: boolean;
  trace: boolean;
}

/** Prints an error and returns its exit code. */
export function reportFailure(error: unknown, { json, trace }: Reporting): number {
  const { message, hint, exitCode } = asPravoError(error);
  stderr.print([[toned("error", "Error:"), ` ${message.trimEnd()}`], ...(hint ? [hintLine(hint)] : [])]);
  if (trace && !(error instanceof PravoError))
    stderr.print([error instanceof Error ? (error.stack ?? "") : inspect(error)]);
  if (json) stdout.jsonLine({ code: exitCode, kind: "error", message });
  return exitCode;
}

function asPravoError(error: unknown): PravoError {
  if (error instanceof PravoError) return error;
  // The operating system refused something: a full disk or a missing permission is no bug.
  if (error instanceof Error && "syscall" in error) return new PravoError("failure", error.message);
  return new PravoError("failure", `internal error: ${messageOf(error)}`, {
    hint: "This is a bug in pravo. Please report it with the trace that the same command prints with -vv.",
  });
}
