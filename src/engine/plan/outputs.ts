import { isWithin, type Address } from "../../model/address.ts";
import type { OutputChange } from "../../model/change.ts";
import type { Edge } from "../../model/node.ts";
import type { MarkedValue } from "../../model/path.ts";
import { isKnown } from "../../model/value.ts";
import type { Survey } from "../../spec/specification.ts";
import { isSameMarked } from "../../state/stored-plan.ts";
import { throwAll } from "../errors.ts";
import type { Pass } from "./pass.ts";

export interface OutputOutcome {
  readonly change: OutputChange;
  readonly edges: readonly Edge[];
}

/** `reached` has the outputs that read what a targeted plan changes, and whether each can be worked out. */
export function planOutputs(
  pass: Pass,
  survey: Survey,
  reached: ReadonlyMap<Address, boolean> | undefined,
): OutputOutcome[] {
  const { request, state } = pass;
  const targeted = request.targets.length > 0;
  const deletion = ([name, before]: readonly [Address, MarkedValue]): OutputOutcome => ({
    change: { name, action: "delete", before },
    edges: [],
  });
  if (request.goal === "destroy")
    return [...state.outputs].filter(([name]) => reached?.has(name) ?? true).map(deletion);

  const declared = evaluateOutputs(pass, survey);
  const outcomes: OutputOutcome[] = [];
  for (const [name, { edges, ...planned }] of declared) {
    const before = state.outputs.get(name);
    // Its old value may name a destroyed object, and its new one needs an object that does not exist yet.
    if (reached?.get(name) === false && request.goal === "apply") {
      if (before) outcomes.push(deletion([name, before]));
      continue;
    }
    // What this plan has not planned, or will not apply, keeps the value that it has.
    const isUnplanned = (edge: Edge): boolean =>
      !pass.outcomes.has(edge) && pass.membersOf(edge).length === 0;
    const beyond =
      (targeted && !reached?.get(name) && edges.some(isUnplanned)) ||
      (request.goal === "refresh" && !isKnown(planned.value));
    const after = beyond ? before : planned;
    if (!after) continue;
    const action = !before ? "create" : isSameMarked(before, after) ? "no-op" : "update";
    outcomes.push({ change: { name, action, before, after }, edges });
  }
  const undeclared = ([name]: readonly [Address, MarkedValue]): boolean =>
    !targeted &&
    !declared.has(name) &&
    !request.rollback?.keepsOutput(name) &&
    !survey.unexpanded.some((place) => isWithin(name, place.address));
  return [...outcomes, ...[...state.outputs].filter(undeclared).map(deletion)];
}

function evaluateOutputs(
  { run }: Pass,
  survey: Survey,
): Map<Address, MarkedValue & { readonly edges: readonly Edge[] }> {
  const outputs = new Map<Address, MarkedValue & { readonly edges: readonly Edge[] }>();
  const errors: unknown[] = [];
  for (const name of survey.outputs) {
    try {
      outputs.set(name, run.specification.output(name));
    } catch (error) {
      errors.push(error);
    }
  }
  throwAll(errors);
  return outputs;
}
