// Keeps a plan from building on values that its own steps will outdate by writing a file.
import type { Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import { Rewrites } from "../files/rewrites.ts";
import { Readers } from "../graph/readers.ts";
import { holdBack } from "./holds.ts";
import type { Pass } from "./pass.ts";
import { changesObject, type Plan } from "./plan.ts";

/**
 * A resource whose files its own inputs are about to rewrite will read differently afterwards, as an archive has
 * another hash. What would be built on its present values is deferred to the next round.
 */
export function deferPastRewrites(plan: Plan, { run, state, outcomes }: Pass): Plan {
  const steps = plan.nodes.filter(({ work }) => changesObject(work));
  if (steps.length === 0 || steps.length === plan.nodes.length) return plan;
  const rewrites = new Rewrites(run.directory);
  for (const { address, value } of steps) if (value) rewrites.add(address, value.value);
  const readers = new Readers();
  for (const { address, edges } of plan.nodes) readers.add(address, edges);

  const [writers, built] = [new Set<Address>(), new Set<Address>()];
  const reach = new Map<Address, Set<Address>>();
  const reachOf = (address: Address): Set<Address> =>
    remembered(reach, address, () => new Set(readers.closure([address])));
  for (const { node, record, work } of outcomes.values()) {
    if (record?.mode !== "managed" || changesObject(work)) continue;
    // Any other step that names the file may only read it.
    const inputs = rewrites.stepsReaching(record).filter((step) => reachOf(step).has(node.address));
    if (inputs.length === 0) continue;
    for (const input of inputs) writers.add(input);
    for (const reader of reachOf(node.address))
      if (changesObject(outcomes.get(reader)?.work ?? "none")) built.add(reader);
  }
  if (built.size === 0) return plan;
  const { plan: rest, withheld } = holdBack(plan, [...built], run.specification, state);
  const waitsFor = [...writers].filter((writer) => !built.has(writer));
  const deferred = [...rest.report.deferred, ...withheld.map((address) => ({ address, waitsFor }))];
  return { ...rest, report: { ...rest.report, deferred } };
}
