// Which steps of a plan would come out otherwise if some nodes had other values.
import type { Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { edgesCovering } from "../../model/node.ts";
import type { MarkedValue } from "../../model/path.ts";
import { canonicalText, type ObjectValue } from "../../model/value.ts";
import type { Node } from "../../spec/specification.ts";
import { setupOf, type Run } from "../run.ts";
import { changesObject, type Plan } from "./plan.ts";

export interface Revaluation {
  readonly node: Node;
  readonly before: MarkedValue<ObjectValue>;
  readonly after: MarkedValue<ObjectValue>;
}

/** The nodes, providers and outputs that differ between the two sets of values. It leaves `after` supplied. */
export function consumersOf(revaluations: readonly Revaluation[], plan: Plan, run: Run): Address[] {
  if (revaluations.length === 0) return [];
  const sources = new Set(revaluations.flatMap(({ node }) => edgesCovering(node.address)));
  const inputsWith = (side: "before" | "after"): Map<Address, string | undefined> => {
    for (const revaluation of revaluations) run.specification.supply(revaluation.node, revaluation[side]);
    return inputsOf(plan, run, sources);
  };
  const [before, after] = [inputsWith("before"), inputsWith("after")];
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (address) => before.get(address) !== after.get(address),
  );
}

/** A text for all that is declared, which holds its configuration if the plan would use that. */
function inputsOf(plan: Plan, run: Run, sources: ReadonlySet<Address>): Map<Address, string | undefined> {
  const { specification } = run;
  const { nodes, providers } = specification.survey();
  const inputs = new Map<Address, string | undefined>(nodes.map(({ address }) => [address, "declared"]));
  const note = (address: Address, evaluate: () => string | undefined): void => {
    try {
      inputs.set(address, evaluate());
    } catch (error) {
      // A value may break a constraint, and a plan with targets may lack what the rest needs.
      if (!(error instanceof PravoError)) throw error;
      inputs.set(address, "refused");
    }
  };
  for (const { address, work, binding, edges } of plan.nodes) {
    const node = edges.some((edge) => sources.has(edge)) ? specification.node(address) : undefined;
    const isEvaluated = changesObject(work) || (work === "record" && binding?.configHash === undefined);
    if (node && (node.mode !== "managed" || isEvaluated))
      note(address, () => canonicalText(specification.configuration(node).value));
  }
  // The digest leaves out credentials, which a data source may give anew at every read.
  for (const provider of providers)
    note(
      provider.address,
      () => setupOf(run, provider, specification.providerConfiguration(provider)).digest,
    );
  for (const { name, action, after } of plan.report.outputs)
    if (action !== "no-op" && after) note(name, () => canonicalText(specification.output(name).value));
  return inputs;
}
