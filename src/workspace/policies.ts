// Puts a plan or an apply under its policies. They judge the plan's JSON, so this stands above the engine.
import type { ApplyResult, ApprovalOptions, PolicyOptions, SaveOptions } from "../engine/options.ts";
import type { PlanReport, PolicyText } from "../model/change.ts";
import type { Judge } from "./judge.ts";

/** Most runs have no policy, and load nothing for one. */
async function judgeOf(root: string, policies: readonly PolicyText[] = []): Promise<Judge | undefined> {
  return policies.length === 0 ? undefined : (await import("./judge.ts")).Judge.of(policies, root);
}

export async function judgedPlan<Options extends PolicyOptions & SaveOptions>(
  root: string,
  options: Options,
): Promise<Options> {
  const judge = await judgeOf(root, options.policies);
  const review = async (plan: PlanReport): Promise<void> => {
    await options.review?.(plan);
    judge?.plan(plan, options.onVerdict);
  };
  return { ...options, review };
}

export async function judgedApply<Options extends ApprovalOptions>(
  root: string,
  options: Options,
  apply: (options: Options) => Promise<ApplyResult>,
): Promise<ApplyResult> {
  const { policies: given = [] } = options;
  let judge = await judgeOf(root, given);
  const hooks: ApprovalOptions = {
    async approve(plan, round, txn) {
      const carried = plan.policies?.filter(({ text }) => !given.some((each) => each.text === text));
      if (carried?.length) judge = await judgeOf(root, [...carried, ...given]);
      await options.review?.(plan, round, txn);
      judge?.plan(plan, options.onVerdict);
      return options.approve(plan, round, txn);
    },
    async recheck(change) {
      judge?.proposal(change);
      await options.recheck?.(change);
    },
    reviewResult(change) {
      judge?.result(change);
      options.reviewResult?.(change);
    },
    rechecksEarly: (address) =>
      judge?.judgesEarly(address) === true || options.rechecksEarly?.(address) === true,
  };
  const result = await apply({ ...options, ...hooks });
  judge?.outputs(result.outputs);
  return result;
}
