// Adds to a plan what the specification writes, which `show --format tofu` cannot work out afterwards.
import { touchesObject, type Change, type PlanReport } from "../../model/change.ts";
import type { Expression, PlanConfiguration } from "../../model/configuration.ts";
import { isCredential } from "../../model/credentials.ts";
import { formatJson } from "../../model/json.ts";
import { MASK } from "../../model/path.ts";
import type { Node } from "../../spec/specification.ts";
import type { Run } from "../run.ts";

/** For a saved plan: every resource and data source of it, and their providers. */
export function wholeConfiguration(run: Run, { changes }: PlanReport): PlanConfiguration {
  const { specification, pool } = run;
  const nodes = nodesOf(run, changes);
  const providers = new Set(nodes.flatMap(({ provider }) => provider ?? []));
  // A literal may repeat what is secret in another place.
  const masked = (each: Expression): Expression =>
    each.constant === undefined || pool.secrets.mask(each.constant) === each.constant ? each : hidden(each);
  const setting = (each: Expression): Expression =>
    each.constant?.startsWith('"') && isCredential(each.path, each.constant) ? hidden(each) : masked(each);
  return {
    nodes: writtenIn(run, nodes).map(({ address, expressions }) => ({
      address,
      expressions: expressions.map(masked),
    })),
    providers: [...providers].map((provider) => ({
      key: provider.key,
      source: provider.source,
      expressions: specification.expressions(provider).map(setting),
    })),
  };
}

/**
 * For the log, which keeps no value outside its payloads and nothing of the nodes that a plan leaves alone.
 * Without `run`, the plan is a saved one and has its configuration.
 */
export function changedReferences(plan: PlanReport, run?: Run): PlanConfiguration | undefined {
  const readers = plan.changes.filter(
    ({ action, dependencies }) => touchesObject(action) && dependencies.length > 0,
  );
  if (readers.length === 0) return undefined;
  const addresses = new Set(readers.map(({ address }) => address));
  const written = run ? writtenIn(run, nodesOf(run, readers)) : (plan.configuration?.nodes ?? []);
  const nodes = written
    .filter(({ address }) => addresses.has(address))
    .map(({ address, expressions }) => ({
      address,
      expressions: expressions.flatMap(({ path, references }) => (references ? { path, references } : [])),
    }));
  return { nodes, providers: [] };
}

function writtenIn({ specification }: Run, nodes: readonly Node[]): PlanConfiguration["nodes"] {
  return nodes.map((node) => ({ address: node.address, expressions: specification.expressions(node) }));
}

function hidden({ path }: Expression): Expression {
  return { path, constant: formatJson(MASK) };
}

function nodesOf({ specification }: Run, changes: readonly Change[]): Node[] {
  return changes
    .filter(({ mode, before, after }) => (mode === "managed" || mode === "data") && (after ?? !before))
    .flatMap(({ address }) => specification.node(address) ?? []);
}
