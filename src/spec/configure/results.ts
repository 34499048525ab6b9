// Holds a provider's answer to the constraints that a body puts on computed attributes.
import type { Datum } from "../../cue/host.ts";
import { levelsOf } from "../datum.ts";
import { addressAt, isSecret } from "../marks.ts";
import { formatPosition, masked, maskedIfMarked, writtenAt } from "../mistakes.ts";
import type { Constraint } from "./attributes.ts";

/** A message for each constraint that the result breaks. */
export function brokenConstraints(constraints: readonly Constraint[], result: Datum): string[] {
  return constraints.flatMap(({ cursor, path, secret }) => {
    const candidates = valuesAt(result, path);
    const verdicts = candidates.map((candidate) => cursor.check(candidate));
    // Nothing says which member of a set a constraint was meant for, so any may meet it.
    if (verdicts.length === 0 || verdicts.some((problems) => problems.length === 0)) return [];
    const hidden =
      secret || candidates.some((each) => [...levelsOf(each)].some(({ marks }) => isSecret(marks)));
    const reasons = (verdicts[0] ?? []).map(
      (problem) => (hidden ? masked(problem) : maskedIfMarked(problem)).message,
    );
    const positions = writtenAt(cursor).map((position) => `\n    ${formatPosition(position)}`);
    return [
      `${addressAt(cursor)}: the provider's value breaks a constraint: ${reasons.join("; ")}${positions.join("")}`,
    ];
  });
}

function valuesAt(datum: Datum, [step, ...rest]: Constraint["path"]): Datum[] {
  if (step === undefined) return [datum];
  let members: readonly (Datum | undefined)[] = [];
  if (datum.kind === "struct") members = [datum.fields.get(String(step))];
  else if (datum.kind === "list") members = step === null ? datum.items : [datum.items[Number(step)]];
  return members.flatMap((member) => (member ? valuesAt(member, rest) : []));
}
