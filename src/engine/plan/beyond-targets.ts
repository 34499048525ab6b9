// A targeted plan brings up to date each output that reads something it changes, from the records of the rest.
import { isWithin, type Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import { edgesCovering, type Edge } from "../../model/node.ts";
import type { Node, Survey } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import { throwAll } from "../errors.ts";
import { Walk } from "../graph/walk.ts";
import { readClosure } from "./expectations.ts";
import type { Pass } from "./pass.ts";
import { changesObject, type PlannedNode } from "./plan.ts";

export interface Beyond {
  /** The outputs that read something which changes: true for those that can be worked out. */
  readonly outputs: ReadonlyMap<Address, boolean>;
  /** The nodes beyond the targets that stand for their records. */
  readonly nodes: readonly PlannedNode[];
}

export async function reachOutputs(pass: Pass, survey: Survey, removed: readonly Address[]): Promise<Beyond> {
  const { run, request, moves, refresher } = pass;
  const { specification } = run;
  const changing = [...pass.outcomes.values()].filter(
    ({ work, record }) =>
      changesObject(work) || work === "record" || work === "evaluate" || refresher.found(record)?.drifted,
  );
  const changed = new Set([...changing.map(({ node }) => node.address), ...removed].flatMap(edgesCovering));
  const members = new Map<Edge, readonly Node[]>();
  const within = (edge: Edge): readonly Node[] =>
    remembered(members, edge, () => {
      const node = specification.node(edge);
      return node ? [node] : survey.nodes.filter(({ address }) => isWithin(address, edge));
    });
  /** Through calls and the like, as far as the nodes that have records. */
  const readBy = (name: Address): Edge[] => [
    ...readClosure(specification.output(name).edges, (edge) =>
      within(edge).flatMap((node) =>
        hasRecords(node) ? node.address : [node.address, ...specification.configuration(node).edges],
      ),
    ),
  ];

  const supplied = new Map<Address, PlannedNode>();
  /** Whether all that the output reads has a value. A value may lead it to read more. */
  const supplyFor = (name: Address): boolean => {
    const lacking = readBy(name)
      .flatMap((edge) => specification.node(edge) ?? [])
      .filter((node) => hasRecords(node) && !pass.outcomes.has(node.address) && !supplied.has(node.address));
    for (const node of lacking) {
      const record = moves.recordOf(node);
      if (record?.type !== node.type || record.gone) return false;
      const value = markedOf(record.object);
      specification.supply(node, value);
      supplied.set(node.address, { address: node.address, work: "none", edges: [], value });
    }
    return lacking.length === 0 || supplyFor(name);
  };

  const reached = survey.outputs.filter((name) => readBy(name).some((edge) => changed.has(edge)));
  const outputs = new Map(reached.map((name) => [name, request.goal !== "destroy" && supplyFor(name)]));
  const walk = new Walk(specification, {
    shortcut: (node) => hasRecords(node) || pass.outcomes.has(node.address),
    node: (node, configuration) => pass.node(node, configuration),
    provider: (instance, configuration) => pass.provider(instance, configuration),
    group() {},
  });
  const places = reached.filter((name) => outputs.get(name)).flatMap(readBy);
  throwAll(await walk.run({ places }, run));
  return { outputs, nodes: [...supplied.values()] };
}

function hasRecords({ mode }: Node): boolean {
  return mode === "managed" || mode === "data";
}
