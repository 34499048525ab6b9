import { PravoError } from "../model/diagnostic.ts";
import type { MarkedValue } from "../model/path.ts";
import { elementsOf, unknown, type ObjectValue, type Value } from "../model/value.ts";
import type { Configuration, Node } from "../spec/specification.ts";
import type { StoredObject } from "../state/record.ts";
import { withoutPaths, writeOnlyPaths } from "./lifecycle/attributes.ts";
import { pendingData } from "./lifecycle/propose.ts";
import type { Leases } from "./providers/leases.ts";
import { marked, readData } from "./providers/objects.ts";
import { secretPaths } from "./providers/secrets.ts";
import type { Subject } from "./providers/session.ts";
import type { ProviderSetup } from "./providers/setup.ts";
import { blockOf, instanceServing, tracked, type Run } from "./run.ts";

/** The nodes that change nothing, which plan and apply evaluate alike. */
export interface Evaluation {
  readonly run: Run;
  readonly node: Node;
  readonly configuration: Configuration;
  readonly subject: Subject;
}

export async function readDataSource(evaluation: Evaluation, setup: ProviderSetup): Promise<StoredObject> {
  const { run, node, configuration, subject } = evaluation;
  rememberSecrets(run, node, configuration);
  const session = await run.pool.configured(setup);
  return tracked(run, { kind: "read", address: node.address }, () =>
    readData(session, subject, configuration),
  );
}

export async function openEphemeral(
  { run, node, configuration, subject }: Evaluation,
  setup: ProviderSetup,
  leases: Leases,
): Promise<MarkedValue<ObjectValue>> {
  rememberSecrets(run, node, configuration);
  const session = await run.pool.configured(setup);
  const open = (): Promise<ObjectValue> => leases.open(session, subject, configuration.value);
  return marked(
    blockOf(run, node),
    await tracked(run, { kind: "open", address: node.address }, open),
    configuration,
  );
}

/** The value of a call, a digest or remote outputs. */
export async function compute({
  run,
  node,
  configuration,
  subject,
}: Evaluation): Promise<MarkedValue<ObjectValue>> {
  const { secrets } = run.pool;
  secrets.remember(configuration);
  if (node.mode !== "call") {
    const result = await run.input(node, configuration.value).catch((error: unknown) => {
      if (!(error instanceof PravoError)) throw error;
      const hint = error.hint && secrets.mask(error.hint);
      throw new PravoError(error.kind, secrets.mask(error.message), { hint });
    });
    secrets.remember(result);
    return result.sensitive.length > 0 ? result : derived(configuration, result.value);
  }
  const { source, localName } = instanceServing(node);
  const session = await run.pool.unconfigured(source, localName);
  const args = elementsOf(configuration.value.get("args") ?? null) ?? [];
  const { result } = await tracked(run, { kind: "call", address: node.address }, () =>
    session.ask(subject, (provider) => provider.call(node.type, args)),
  );
  return derived(configuration, new Map([...configuration.value, ["result", result]]));
}

/** What others see of a node that has to wait for apply: what it was given, and unknowns. */
export function pendingValue(run: Run, node: Node, configuration: Configuration): MarkedValue<ObjectValue> {
  const unknowns = (...names: string[]): [string, Value][] => names.map((name) => [name, unknown]);
  switch (node.mode) {
    case "call":
      return derived(configuration, new Map([...configuration.value, ...unknowns("result")]));
    case "digest":
      return derived(configuration, new Map(unknowns("hex", "base64", "path")));
    case "remote_outputs":
      return derived(configuration, new Map(unknowns("outputs")));
    default: {
      const block = blockOf(run, node);
      const value = pendingData(block, configuration.value);
      return marked(block, withoutPaths(value, writeOnlyPaths(block, value)), configuration);
    }
  }
}

/** Holds the provider's value to the constraints that the body puts on computed attributes. */
export function checkResult(run: Run, node: Node, result: MarkedValue<ObjectValue>): void {
  const broken = run.specification.checkResult(node, result);
  if (broken.length === 0) return;
  throw new PravoError("failure", broken.join("\n"), {
    hint: `Change the constraint${node.mode === "managed" ? `, or get a new object with --replace ${node.address}` : ""}.`,
  });
}

/** What is computed from a secret is secret. */
function derived(configuration: Configuration, value: ObjectValue): MarkedValue<ObjectValue> {
  return {
    value,
    sensitive: configuration.sensitive.length > 0 ? [...value.keys()].map((name) => [name]) : [],
  };
}

/** Before a configuration goes to a provider, which may quote it in an error. */
export function rememberSecrets(run: Run, node: Node, configuration: Configuration): void {
  const { value, secretParts } = configuration;
  run.pool.secrets.remember({
    value,
    sensitive: secretPaths(blockOf(run, node), configuration),
    secretParts,
  });
}
