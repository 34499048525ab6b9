// Judges a plan by its policies, and again as its unknown values become known.
import type { PolicyOptions } from "../engine/options.ts";
import { pathOf, type Address } from "../model/address.ts";
import type { Change, PlanReport, PolicyText } from "../model/change.ts";
import { formatPath, valueAt, type MarkedValue, type Path } from "../model/path.ts";
import { isKnown } from "../model/value.ts";
import { planValue } from "../render/plan-document.ts";
import { compilePolicy, type Policy } from "../spec/policy.ts";

type Outcome = Pick<Change, "address" | "after">;

export class Judge {
  readonly #policies: readonly Policy[];
  #plan: PlanReport | undefined;
  /** The changes of the plan last judged that hold unknowns. */
  #open = new Map<Address, Change>();
  /** What each of those has become. */
  readonly #known = new Map<Change, Change>();
  /** The nodes and outputs whose unknowns a rule turns on. */
  readonly #pending = new Set<Address>();

  private constructor(policies: readonly Policy[]) {
    this.#policies = policies;
  }

  static async of(texts: readonly PolicyText[], root: string): Promise<Judge> {
    const policies: Policy[] = [];
    for (const text of texts) policies.push(await compilePolicy(text, root));
    return new Judge(policies);
  }

  /** Tells of each policy that holds, and throws at the first that does not. */
  plan(plan: PlanReport, tell: PolicyOptions["onVerdict"]): void {
    this.#plan = plan;
    const open = plan.changes.filter(({ after }) => after && !isKnown(after.value));
    this.#open = new Map(open.map((change) => [change.address, change]));
    const document = planValue(plan);
    for (const policy of this.#policies) {
      policy.judge(document);
      const places = policy.pending(document).map((path) => placeAt(document, path));
      for (const { address } of places) this.#pending.add(address);
      const pending = new Set([
        ...places.map(({ address, attribute }) => formatPath([...pathOf(address), ...attribute])),
        ...plan.deferred.map(({ address }) => address || "the top level"),
      ]);
      tell?.({ file: policy.file, digest: policy.digest, pending: [...pending] });
    }
  }

  /** Judging early changes the order of an apply, so a policy that looks at no new value does without. */
  judgesEarly(address: Address): boolean {
    return this.#open.has(address) && this.#policies.some(({ judgesNewValues }) => judgesNewValues);
  }

  /** Before a change is made, with its inputs known. */
  proposal(outcome: Outcome): void {
    this.#judgeWith(outcome, "the plan");
  }

  /** After a change or a read, for what only the provider's answer tells. */
  result(outcome: Outcome): void {
    if (this.#pending.has(outcome.address))
      this.#judgeWith(outcome, `${outcome.address} is recorded, and its result`);
  }

  /** After the apply. */
  outputs(values: ReadonlyMap<Address, MarkedValue>): void {
    const plan = this.#plan;
    if (!plan?.outputs.some(({ name }) => this.#pending.has(name))) return;
    const outputs = plan.outputs.map((output) => ({ ...output, after: values.get(output.name) }));
    const document = planValue({ ...plan, outputs, changes: this.#changesOf(plan) });
    for (const policy of this.#policies) policy.judge(document, "the apply is complete, and an output");
  }

  #judgeWith({ address, after }: Outcome, subject: string): void {
    const [plan, planned] = [this.#plan, this.#open.get(address)];
    if (!plan || !planned) return;
    const change = { ...planned, after };
    this.#known.set(planned, change);
    // The whole plan for each of its changes is quadratic, so only a policy that relates changes gets it.
    for (const policy of this.#policies) {
      const changes = policy.judgesChangesSingly ? [change] : this.#changesOf(plan);
      policy.judge(planValue({ ...plan, changes }), subject);
    }
  }

  #changesOf({ changes }: PlanReport): Change[] {
    return changes.map((each) => this.#known.get(each) ?? each);
  }
}

/** Keys within an attribute may be secret, so a place is named no deeper than that. */
function placeAt({ value }: MarkedValue, path: Path): { address: Address; attribute: Path } {
  const [list = "", index = ""] = path;
  if (list === "outputs") return { address: index as Address, attribute: [] };
  const isNode = list === "changes";
  const address = valueAt(value, [list, index, isNode ? "addr" : "name"]) as Address;
  return { address, attribute: isNode ? path.slice(3, 4) : [] };
}
