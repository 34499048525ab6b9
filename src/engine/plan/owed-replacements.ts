// A trigger fires only in the plan that changes it, so a targeted plan has to mark the resources that it leaves out.
import { PravoError } from "../../model/diagnostic.ts";
import { edgesCovering } from "../../model/node.ts";
import type { Lifecycle, Node, Survey } from "../../spec/specification.ts";
import type { Pass } from "./pass.ts";
import { changesObject, type PlannedNode } from "./plan.ts";

/** A protected resource is left unmarked, since no later plan could replace it. */
export function owedReplacements(pass: Pass, survey: Survey): PlannedNode[] {
  const { request, state, outcomes } = pass;
  if (request.goal !== "apply" || request.targets.length === 0) return [];
  const changing = [...outcomes.values()].filter(({ work }) => changesObject(work));
  const changed = new Set(changing.flatMap(({ node }) => edgesCovering(node.address)));
  return survey.nodes.flatMap((node) => {
    const { address } = node;
    const record = outcomes.has(address) ? undefined : state.records.get(address);
    if (record?.type !== node.type || record.protected || record.tainted) return [];
    if (!record.dependencies.some((edge) => changed.has(edge))) return [];
    const isTriggered = pass.firedTriggers(triggersOf(pass, node)).length > 0;
    return isTriggered ? { address, work: "none", edges: [], triggered: true } : [];
  });
}

/** A mistake outside the targets does not stop a targeted plan. */
function triggersOf({ run }: Pass, node: Node): Lifecycle["replaceTriggeredBy"] {
  try {
    return run.specification.configuration(node).lifecycle.replaceTriggeredBy;
  } catch (error) {
    if (error instanceof PravoError) return [];
    throw error;
  }
}
