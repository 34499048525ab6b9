// Takes resources and all that depends on them out of a plan, so that the rest can be applied.
import type { Address } from "../../model/address.ts";
import type { Change, PlanReport } from "../../model/change.ts";
import { remembered } from "../../model/memo.ts";
import { edgesCovering, type Edge } from "../../model/node.ts";
import type { Specification } from "../../spec/specification.ts";
import type { State } from "../../state/store.ts";
import { Readers } from "../graph/readers.ts";
import { readClosure } from "./expectations.ts";
import type { Plan } from "./plan.ts";
import { summarize } from "./report.ts";

/** Gives the rest of the plan, and the changes and deferred places that were taken out. */
export function holdBack(
  plan: Plan,
  addresses: readonly Address[],
  specification: Specification,
  state: State,
): { plan: Plan; withheld: Address[] } {
  const readers = new Readers();
  for (const { address, edges } of plan.nodes) readers.add(address, edges);
  const held = new Set(readers.closure(addresses));
  const moves = plan.moves.filter(({ to }) => !held.has(to));
  const unmoved = plan.moves.filter(({ to }) => held.has(to)).map(({ from }) => from);

  // The objects that stay keep what they were made from.
  const removedWithin = new Map<Edge, Address[]>();
  for (const address of [...plan.removals.map((removal) => removal.address), ...plan.forgotten])
    for (const edge of edgesCovering(address)) remembered(removedWithin, edge, () => []).push(address);
  const kept = readClosure([...held, ...unmoved], (address) =>
    (state.records.get(address)?.dependencies ?? []).flatMap((edge) => removedWithin.get(edge) ?? []),
  );
  // A record that stays is in the way of a node of another type at its address.
  const blocked = plan.nodes.flatMap(({ address, work }) =>
    work === "create" && kept.has(address) && !held.has(address) ? address : [],
  );
  if (blocked.length > 0) return holdBack(plan, [...addresses, ...blocked], specification, state);
  const goesOn = ({ address, action }: Change): boolean =>
    !(action === "delete" || action === "forget" ? kept : held).has(address);

  const { report } = plan;
  const covered = new Set([...held].flatMap(edgesCovering));
  const outputs = report.outputs.filter(
    ({ name, after }) => !after || !specification.output(name).edges.some((edge) => covered.has(edge)),
  );
  const changes = report.changes.filter(goesOn);
  const withheld = report.changes.filter((change) => !goesOn(change) && change.action !== "no-op");
  const waitsInVain = ({ waitsFor }: PlanReport["deferred"][number]): boolean =>
    waitsFor.some((each) => covered.has(each));
  const rest = {
    ...plan,
    nodes: plan.nodes.filter(({ address }) => !held.has(address)),
    removals: plan.removals.filter(({ address }) => !kept.has(address)),
    forgotten: plan.forgotten.filter((address) => !kept.has(address)),
    moves,
    report: {
      ...report,
      changes,
      outputs,
      deferred: report.deferred.filter((place) => !waitsInVain(place)),
      summary: summarize(state, changes),
    },
  };
  const others = [...withheld, ...report.deferred.filter(waitsInVain)].map(({ address }) => address);
  return { plan: rest, withheld: [...new Set([...addresses, ...others])] };
}
