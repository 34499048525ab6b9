import type { Change, PlanReport } from "../../src/model/change.ts";
import { isKnown } from "../../src/model/value.ts";
import { planValue } from "../../src/render/plan-document.ts";
import type { Policy } from "../../src/spec/policy.ts";

/** The `--policy` files of one run. */
export class Policies {
  readonly #policies: readonly Policy[];
  /** The plan last judged, with the values that have become known since. */
  #plan: PlanReport | undefined;

  private constructor(policies: readonly Policy[]) {
    this.#policies = policies;
  }

  /** Compiles them before anything runs. */
  static async load(files: readonly string[] = []): Promise<Policies> {
    const policies: Policy[] = [];
    for (const file of files) {
      const { compilePolicy } = await import("../../src/spec/policy.ts");
      policies.push(await compilePolicy(file, process.cwd()));
    }
    return new Policies(policies);
  }

  /** Tells of each that is satisfied, and throws at the first that is not. */
  judge(plan: PlanReport, tell: (line: string) => void = () => {}): void {
    if (this.#policies.length === 0) return;
    this.#plan = plan;
    const value = planValue(plan);
    for (const policy of this.#policies) {
      policy.judge(value);
      tell(`Policy ${policy.file} (sha256:${policy.digest}) is satisfied.`);
    }
  }

  /** Judges again before a change whose values were unknown in the plan. */
  readonly recheck = ({ address, after }: Pick<Change, "address" | "after">): void => {
    const plan = this.#plan;
    const open = plan?.changes.find(
      (each) => each.address === address && each.after && !isKnown(each.after.value),
    );
    if (!plan || !open) return;
    this.judge({ ...plan, changes: plan.changes.map((each) => (each === open ? { ...each, after } : each)) });
  };
}
