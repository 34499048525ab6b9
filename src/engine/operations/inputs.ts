import { pathOf } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { Sources } from "../../model/sources.ts";
import { isObject, type ObjectValue, type Value } from "../../model/value.ts";
import { identityOf, stateLocationOf } from "../../spec/settings.ts";
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";

/** Computes digests and fetches remote outputs. */
export function inputsOf(
  workspace: Workspace,
  {
    signal,
    recorded,
  }: { readonly signal: AbortSignal | undefined; readonly recorded: Sources["inputs"] | undefined },
): Run["input"] {
  return async (node, fields) => {
    try {
      if (node.mode === "digest") {
        const { computeDigest } = await import("../digest/digest.ts");
        return await computeDigest(fields, {
          root: workspace.root,
          home: workspace.home,
          env: workspace.env,
          signal,
        });
      }
      const then = recorded?.get(node.address);
      return isObject(then) ? then : await remoteOutputs(workspace, fields);
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      throw new PravoError(error.kind, `${node.address}: ${error.message}`, { hint: error.hint });
    }
  };
}

async function remoteOutputs(workspace: Workspace, fields: ObjectValue): Promise<ObjectValue> {
  const location = stateLocationOf(fields.get("state") ?? null, "state", workspace.root);
  const state = await (await workspace.open(location, "state")).current();
  if (state.lineage === undefined) {
    throw new PravoError("failure", `there is no state at ${identityOf(location)}`, {
      hint: "Apply that root first, or correct the location.",
    });
  }
  const outputs = new Map<string, Value>();
  for (const [name, { value, sensitive }] of state.outputs) {
    const [label, deeper] = pathOf(name);
    if (sensitive.length === 0) outputs.set(deeper === undefined ? String(label) : name, value);
  }
  return new Map([["outputs", outputs]]);
}
