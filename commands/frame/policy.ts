// The `--policy` files of a command, and what is said of each.
import type { PolicyOptions } from "../../src/engine/options.ts";
import type { PolicyText } from "../../src/model/change.ts";
import { oneLine } from "../../src/render/text.ts";

type Verdict = Parameters<NonNullable<PolicyOptions["onVerdict"]>>[0];

const MOST_NAMED = 10;

export async function policiesOf({
  policy = [],
}: {
  readonly policy?: readonly string[] | undefined;
}): Promise<PolicyText[]> {
  const policies: PolicyText[] = [];
  for (const file of policy) {
    const { readPolicy } = await import("../../src/spec/policy.ts");
    policies.push(await readPolicy(file, process.cwd()));
  }
  return policies;
}

export function verdictLine({ file, digest, pending }: Verdict): string {
  const policy = `Policy ${oneLine(file)} (sha256:${digest})`;
  if (pending.length === 0) return `${policy} is satisfied.`;
  const more = pending.length > MOST_NAMED ? ` and ${pending.length - MOST_NAMED} more` : "";
  const places = oneLine(pending.slice(0, MOST_NAMED).join(", "));
  return `${policy} holds so far. Still to be judged during the apply: ${places}${more}.`;
}
