import { LogError } from "../log/log.ts";
import { PravoError } from "../model/diagnostic.ts";

/** Says in a user's terms what went wrong with the state at `where`. Any other error is returned as it is. */
export function explain(error: unknown, where: string): unknown {
  const failure = (kind: PravoError["kind"], verdict: string, hint: string): PravoError =>
    new PravoError(kind, `the state in ${where} ${verdict}: ${(error as Error).message}`, {
      hint: (error instanceof LogError && error.hint) || hint,
      cause: error,
    });
  const isOfDisk = error instanceof Error && "errno" in error;
  switch (error instanceof LogError ? error.code : isOfDisk ? "io" : undefined) {
    case "damaged":
      return failure(
        "damaged",
        "is damaged",
        'Nothing was changed. Run "pravo state verify" for details, then "pravo state repair".',
      );
    case "foreign":
      return new PravoError("failure", `${where} is not a state: ${(error as Error).message}`, {
        hint: "Nothing there was touched. Name the directory of a state, or a new or an empty one.",
      });
    case "newer-format":
      return failure(
        "failure",
        "was written by a newer pravo",
        "Upgrade pravo. The state was left as it is.",
      );
    case "busy":
      return failure("locked", "is busy", "If that process is suspended, resume it or end it.");
    case "rewritten":
      return failure("failure", "changed while it was read", "Run the command again.");
    case "key":
      return failure(
        "failure",
        "is sealed",
        "Set PRAVO_STATE_KEY or PRAVO_STATE_KEY_COMMAND to give its key.",
      );
    case "io":
      return failure(
        "failure",
        "cannot be used",
        "Check the path, its permissions and the free space there.",
      );
    case "unreachable":
      return failure("failure", "cannot be reached", "Run the command again.");
    case undefined:
      return error;
  }
}
