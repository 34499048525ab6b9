import type { Address } from "../../model/address.ts";
import type { Edge } from "../../model/node.ts";
import type { Binding } from "../../state/record.ts";
import { bindingOf, sameBinding, sameObject, samePaths } from "../binding.ts";
import { remarking } from "./amendments.ts";
import type { Outcome } from "./outcome.ts";
import type { Pass } from "./pass.ts";
import type { PlannedNode, Work } from "./plan.ts";
import { isMarked } from "./reach.ts";

/**
 * Create-before-destroy spreads to all that a resource reads, or the order of the steps would have a cycle.
 * Gives, for each node that it covers, a resource that asks for it.
 */
export function spreadCreateFirst(pass: Pass): Map<Address, Address> {
  const covered = new Map<Address, Address>();
  const followed = new Set<Edge>();
  for (const { node, binding, edges } of [...pass.outcomes.values()].reverse()) {
    if (binding?.createBeforeDestroy) covered.set(node.address, node.address);
    const asker = covered.get(node.address);
    if (asker === undefined) continue;
    for (const edge of edges.filter((each) => !followed.has(each))) {
      followed.add(edge);
      for (const member of pass.membersOf(edge)) covered.set(member.node.address, asker);
    }
  }
  return covered;
}

export function plannedNodes(pass: Pass, createFirst: ReadonlyMap<Address, Address>): PlannedNode[] {
  return [...pass.outcomes.values()]
    .filter((outcome) => !outcome.waitsFor)
    .map((outcome) => {
      const { node, edges, record, value, importId, triggered, unopened, skipped } = outcome;
      const binding = finalBinding(pass, outcome, createFirst.has(node.address));
      const work = finalWork(pass, outcome, binding);
      const { address } = node;
      if (work === "open") return { address, work, edges, unopened };
      if (work === "none") {
        const asRecorded = skipped && value.value === record?.object.attributes && record.address === address;
        return asRecorded ? { address, work, edges } : { address, work, edges, value };
      }
      return {
        address,
        work,
        edges,
        value,
        binding,
        object: outcome.object,
        plannedPrivate: outcome.plannedPrivate,
        reinstates: outcome.reinstates,
        imported: importId !== undefined,
        retyped: record && record.type !== node.type,
        remarked: work === "record" && node.mode === "managed" && remarking(pass, outcome) !== undefined,
        triggered,
      };
    });
}

function finalBinding(
  { request }: Pass,
  { binding, record }: Outcome,
  covered: boolean,
): Binding | undefined {
  if (!binding || request.goal === "destroy") return undefined;
  // A targeted plan does not see the readers that the flag may have spread from.
  const kept = request.targets.length > 0 && record?.createBeforeDestroy === true;
  const createBeforeDestroy = binding.mode === "managed" && (covered || kept);
  return bindingOf(
    createBeforeDestroy === binding.createBeforeDestroy ? binding : { ...binding, createBeforeDestroy },
  );
}

/** A record is written only where something in it would differ. */
function finalWork(pass: Pass, outcome: Outcome, binding: Binding | undefined): Work {
  const { work, record, object, value } = outcome;
  if (pass.request.goal === "destroy") return work === "open" ? work : "none";
  if ((work !== "none" && work !== "record") || !record || !binding) return work;
  const unsettled =
    isMarked(record) ||
    pass.refresher.found(record)?.drifted === true ||
    pass.state.doubts.has(record.address);
  const sameValue = object
    ? sameObject(record.object, { ...object, sensitive: value.sensitive })
    : samePaths(record.object.sensitive, value.sensitive);
  return sameValue && sameBinding(record, binding) && !(unsettled && work === "record") ? "none" : "record";
}
