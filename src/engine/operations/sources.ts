// What a run records of its tags and variables: the text of those that are no secret, and the names of the rest.
import { idOf, withholdingOf, type Input, type InputKind, type Sources } from "../../model/sources.ts";
import type { History } from "../../state/history.ts";

export type RecordedInputs = Pick<Sources, "tags" | "variables" | "env" | "withheld" | "marked" | "kept">;

/** A password is still one when the resource that took it has gone, and a script goes on passing it. */
export async function withFormerSecrets(
  history: History,
  inputs: readonly Input[],
): Promise<readonly Input[]> {
  const mayHaveBeenSecret = ({ secrecy }: Input): boolean => secrecy === "plain" || secrecy === "unproven";
  const last = inputs.some(mayHaveBeenSecret) ? await history.appliedSources() : undefined;
  return inputs.map((input) => {
    const isUnmarked = input.kind === "env" && last?.sources.marked?.includes(input.name);
    const former =
      mayHaveBeenSecret(input) && !isUnmarked ? last?.sources.withheld?.get(idOf(input)) : undefined;
    return former === undefined || former === "unproven"
      ? input
      : { ...input, secrecy: former, isPending: false };
  });
}

/** `environment` is the chosen row of `$environments`, which counts as the tag `env`. */
export function recordOf(
  inputs: readonly Input[],
  { environment, isSealed }: { readonly environment: string | undefined; readonly isSealed: boolean },
): RecordedInputs {
  const texts = (kind: InputKind): Map<string, string | null> =>
    new Map(
      inputs
        .filter((input) => input.kind === kind)
        .map((input) => [input.name, withholdingOf(input) ? null : input.text]),
    );
  const marked = inputs.filter(({ isMarked }) => isMarked).map(({ name }) => name);
  return {
    tags: environment === undefined ? texts("tag") : texts("tag").set("env", environment),
    variables: texts("variable"),
    env: texts("env"),
    withheld: new Map(
      inputs.flatMap((input) => {
        const reason = withholdingOf(input);
        return reason ? [[idOf(input), reason] as const] : [];
      }),
    ),
    ...(marked.length > 0 && { marked }),
    kept: new Map(
      inputs.filter((input) => isSealed && isSealable(input)).map((input) => [idOf(input), input.text]),
    ),
  };
}

/** Whether a sealed file keeps the text of a withheld input. What is not settled may yet prove ephemeral. */
export function isSealable({ secrecy, isSettled }: Input): boolean {
  return isSettled && (secrecy === "unproven" || secrecy === "sensitive");
}
