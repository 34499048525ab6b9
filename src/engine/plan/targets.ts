import { isWithin, type Address } from "../../model/address.ts";
import type { Specification, Survey } from "../../spec/specification.ts";

/** The collections whose members are not known yet, and in which a target that is found nowhere else may lie. */
export function placesHiding(
  specification: Specification,
  targets: readonly Address[],
): Survey["unexpanded"] {
  const unfound = targets.filter((target) => {
    if (specification.node(target)) return false;
    const { nodes, unexpanded } = specification.survey(target);
    return nodes.length + unexpanded.length === 0;
  });
  if (unfound.length === 0) return [];
  return specification
    .survey()
    .unexpanded.filter(({ address }) => unfound.some((target) => isWithin(target, address)));
}
