import type { Address } from "../../src/model/address.ts";
import type { Change, PlanReport } from "../../src/model/change.ts";
import { isKnown } from "../../src/model/value.ts";
import { planValue } from "../../src/render/plan-document.ts";
import type { Policy } from "../../src/spec/policy.ts";

/** The `--policy` files of one run. */
export class Policies {
  readonly #policies: readonly Policy[];
  #plan: PlanReport | undefined;
  /** The changes of the plan last judged that hold unknowns. */
  #open = new Map<Address, Change>();
  /** What each of those has become. */
  readonly #known = new Map<Change, Change>();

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
    const open = plan.changes.filter(({ after }) => after && !isKnown(after.value));
    this.#open = new Map(open.map((change) => [change.address, change]));
    const value = planValue(plan);
    for (const policy of this.#policies) {
      policy.judge(value);
      tell(`Policy ${policy.file} (sha256:${policy.digest}) is satisfied.`);
    }
  }

  /** Judging early changes the order of an apply, so a policy that looks at no new value does without. */
  readonly rechecksEarly = (address: Address): boolean =>
    this.#open.has(address) && this.#policies.some(({ judgesNewValues }) => judgesNewValues);

  /** Judges again before a change whose values were unknown in the plan. */
  readonly recheck = ({ address, after }: Pick<Change, "address" | "after">): void => {
    const planned = this.#open.get(address);
    if (!this.#plan || !planned) return;
    const plan = this.#plan;
    const change = { ...planned, after };
    this.#known.set(planned, change);
    // The whole plan for each of its changes is quadratic, so only a policy that relates changes gets it.
    for (const policy of this.#policies) {
      const changes = policy.judgesChangesSingly
        ? [change]
        : plan.changes.map((each) => this.#known.get(each) ?? each);
      policy.judge(planValue({ ...plan, changes }));
    }
  };
}
