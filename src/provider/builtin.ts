import { randomUUID } from "node:crypto";
import { BUILTIN_SOURCE, BUILTIN_VERSION, builtinSchema } from "../model/builtin.ts";
import { PravoError } from "../model/diagnostic.ts";
import { equalValues, isKnown, unknown, type ObjectValue, type Value } from "../model/value.ts";
import type { Plugin } from "./plugin.ts";
import type {
  Answer,
  ApplyRequest,
  MoveSource,
  ObjectAnswer,
  PlanAnswer,
  PlanRequest,
  Provider,
  RemoteObject,
} from "./provider.ts";

const ATTRIBUTES = ["id", "input", "output", "triggers_replace"] as const;

type Name = (typeof ATTRIBUTES)[number];

const fine: Answer = { diagnostics: [] };

const provider: Provider = {
  schema: builtinSchema,
  configure: async () => fine,
  validate: async () => fine,
  upgrade: async (_type, _version, { attributes }) => ({ ...fine, object: objectOf(attributes) }),
  read: async (_type, object) => ({ ...fine, object }),
  plan: async (request) => plan(request),
  apply: async (request) => ({ ...fine, object: apply(request), legacy: false }),
  import: async (_type, id) => ({ ...fine, object: objectOf(new Map(), { id }) }),
  move: async (_type, source) => move(source),
  readData: lacks,
  openEphemeral: lacks,
  renewEphemeral: lacks,
  closeEphemeral: lacks,
  call: lacks,
  stop: async () => {},
  close: async () => {},
};

/** The provider of `pravo.#Value`. It runs in this process, and its objects exist only in the state. */
export const builtinPlugin: Plugin = {
  source: BUILTIN_SOURCE,
  version: BUILTIN_VERSION,
  schema: async () => builtinSchema,
  start: async () => provider,
};

function plan({ prior, proposed }: PlanRequest): PlanAnswer {
  const answer = { ...fine, requiresReplace: [], legacy: false };
  if (!proposed) return { ...answer, object: null };
  const changes = (name: Name): boolean => {
    const value = proposed.get(name) ?? null;
    return !isKnown(value) || !equalValues(prior?.attributes.get(name) ?? null, value);
  };
  const output = (proposed.get("input") ?? null) === null ? null : unknown;
  if (prior && !changes("triggers_replace")) {
    return { ...answer, object: objectOf(proposed, changes("input") ? { output } : {}) };
  }
  const requiresReplace = prior ? [["triggers_replace"]] : [];
  return { ...answer, requiresReplace, object: objectOf(proposed, { id: unknown, output }) };
}

function apply({ planned }: ApplyRequest): RemoteObject | null {
  if (!planned) return null;
  const id = planned.get("id");
  return objectOf(planned, { id: id === unknown ? randomUUID() : id, output: planned.get("input") ?? null });
}

/** A `null_resource` keeps its id, and its triggers go on deciding when it is replaced. */
function move({ type, object: { attributes } }: MoveSource): ObjectAnswer {
  if (type !== "null_resource") {
    return {
      diagnostics: [{ severity: "error", summary: "Only a null_resource can become a #Value" }],
      object: null,
    };
  }
  return { ...fine, object: objectOf(attributes, { triggers_replace: attributes.get("triggers") }) };
}

function objectOf(base: ObjectValue, changes: Partial<Record<Name, Value>> = {}): RemoteObject {
  const valueOf = (name: Name): Value => (name in changes ? changes[name] : base.get(name)) ?? null;
  return { attributes: new Map(ATTRIBUTES.map((name) => [name, valueOf(name)])) };
}

async function lacks(name: string): Promise<never> {
  throw new PravoError("failure", `the built-in provider has no ${name}`);
}
