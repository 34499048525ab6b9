// Computes digests and fetches remote outputs.
import { pathOf, unqualified } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { Sources } from "../../model/sources.ts";
import { elementsOf, entriesOf, isObject, type ObjectValue, type Value } from "../../model/value.ts";
import { identityOf, stateLocationOf } from "../../spec/settings.ts";
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";

type Outputs = Map<string, MarkedValue>;

/** In a rollback, remote outputs give what they were `recorded` to have given. */
export function inputsOf(
  workspace: Workspace,
  {
    signal,
    recorded,
  }: {
    readonly signal: AbortSignal | undefined;
    readonly recorded: Pick<Sources["inputs"], "get"> | undefined;
  },
): Run["input"] {
  return async (node, fields) => {
    try {
      if (node.mode === "digest") {
        const { computeDigest } = await import("../digest/digest.ts");
        const { root, home, env } = workspace;
        return { value: await computeDigest(fields, { root, home, env, signal }), sensitive: [] };
      }
      const then = recorded?.get(node.address);
      const today = (): Promise<Outputs> => remoteOutputs(workspace, fields);
      return valueOf(await (isObject(then) ? recordedOutputs(then, today) : today()));
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      throw new PravoError(error.kind, `${unqualified(node.address)}: ${error.message}`, {
        hint: error.hint,
      });
    }
  };
}

/** The remote outputs that the sources hold by name only. */
export function namedOutputs(recorded: Value | undefined): string[] {
  const names = isObject(recorded) ? elementsOf(recorded.get("sensitive") ?? null) : undefined;
  return (names ?? []).filter((name) => typeof name === "string");
}

async function remoteOutputs(workspace: Workspace, fields: ObjectValue): Promise<Outputs> {
  const location = stateLocationOf(fields.get("state") ?? null, "state", workspace.root);
  const state = await (await workspace.open(location, "state")).current();
  if (state.lineage === undefined) {
    throw new PravoError("failure", `there is no state at ${identityOf(location)}`, {
      hint: "Apply that root first, or correct the location.",
    });
  }
  return new Map(
    [...state.outputs].map(([address, output]) => {
      const [label, deeper] = pathOf(address);
      return [deeper === undefined ? String(label) : address, output];
    }),
  );
}

async function recordedOutputs(recorded: ObjectValue, fetch: () => Promise<Outputs>): Promise<Outputs> {
  const outputs: Outputs = new Map();
  for (const [name, value] of entriesOf(recorded.get("outputs") ?? null))
    outputs.set(String(name), { value, sensitive: [] });
  const names = namedOutputs(recorded);
  const today = names.length > 0 ? await fetch() : undefined;
  for (const name of names) {
    const output = today?.get(name);
    if (!output) {
      throw new PravoError(
        "failure",
        `the output ${name} was recorded by name only, and that state no longer has it`,
        {
          hint: "Roll that root back first.",
        },
      );
    }
    outputs.set(name, output);
  }
  return outputs;
}

function valueOf(outputs: Outputs): MarkedValue<ObjectValue> {
  return {
    value: new Map([["outputs", new Map([...outputs].map(([name, { value }]) => [name, value]))]]),
    sensitive: [...outputs].flatMap(([name, { sensitive }]) =>
      sensitive.map((path) => ["outputs", name, ...path]),
    ),
  };
}
