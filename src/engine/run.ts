import { unqualified, type Address } from "../model/address.ts";
import type { MarkedValue } from "../model/path.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import type { Block, ProviderSchema, Schema } from "../model/schema.ts";
import type { ObjectValue } from "../model/value.ts";
import type {
  Configuration,
  Node,
  ProviderInstance,
  Settings,
  Specification,
} from "../spec/specification.ts";
import { certain } from "./errors.ts";
import type { Progress, StepKind } from "./progress.ts";
import { schemaIn } from "./providers/objects.ts";
import type { ProviderPool } from "./providers/pool.ts";
import type { Subject } from "./providers/session.ts";
import { declaredSetup, type Hash, type ProviderSetup } from "./providers/setup.ts";

/** All that planning and applying take from outside, so that a simulation can stand in for any of it. */
export interface Run {
  readonly specification: Specification;
  readonly settings: Settings;
  /** The root's, where providers run and relative paths start. Absolute. */
  readonly directory: string;
  /** The providers that the specification imports, and the built-in one. */
  readonly providers: ReadonlyMap<
    ProviderSource,
    { readonly version: string; readonly schema: ProviderSchema }
  >;
  readonly pool: ProviderPool;
  /** Computes a digest, or fetches remote outputs. */
  readonly input: (node: Node, fields: ObjectValue) => Promise<MarkedValue<ObjectValue>>;
  readonly hash: Hash;
  /** For comparing with a record from before the state was sealed. */
  readonly unkeyedHash: Hash;
  readonly now: () => number;
  readonly parallelism: number;
  readonly signal?: AbortSignal | undefined;
  readonly report: (progress: Progress) => void;
  readonly log: (message: string) => void;
}

export function instanceServing(node: Node): ProviderInstance {
  return certain(node.provider, `the provider of ${node.address}`);
}

export function providerOf(
  run: Run,
  { source }: ProviderInstance,
): { version: string; schema: ProviderSchema } {
  return certain(run.providers.get(source), `the schema of ${source}`);
}

/** Of a resource, data source or ephemeral. */
export function schemaOf(run: Run, node: Node): Schema {
  const { resources, dataSources, ephemerals } = providerOf(run, instanceServing(node)).schema;
  return schemaIn(
    node.mode === "managed" ? resources : node.mode === "data" ? dataSources : ephemerals,
    node,
  );
}

export function blockOf(run: Run, node: Node): Block {
  return schemaOf(run, node).block;
}

export function setupOf(run: Run, instance: ProviderInstance, configuration: Configuration): ProviderSetup {
  const block = providerOf(run, instance).schema.configuration;
  return declaredSetup(instance, configuration, { block, hash: run.hash, secrets: run.pool.secrets });
}

/** With no `warnings` to collect them, a provider's warnings are reported as they come. */
export function subjectOf(
  run: Run,
  about: { readonly address: Address; readonly type: string },
  warnings?: Set<string>,
): Subject {
  const address = unqualified(about.address);
  const warn = (message: string): void => {
    if (warnings) warnings.add(message);
    else run.report({ kind: "note", phase: "done", address, message: `warning: ${message}` });
  };
  const position = (): string | undefined => {
    const node = run.specification.node(about.address);
    return node && run.specification.positionOf(node);
  };
  return { address, type: about.type, position, warn, log: run.log };
}

/** An id that was recorded in clear may hold an input that has become secret since. */
export function shownId(run: Run, id: string | undefined): string | undefined {
  return id !== undefined && run.pool.secrets.holdsInput(id) ? undefined : id;
}

/** Reports the start and the end of `work`. */
export async function tracked<Result>(
  run: Run,
  step: { readonly kind: StepKind; readonly address: Address; readonly id?: string | undefined },
  work: () => Promise<Result>,
): Promise<Result> {
  const started = run.now();
  const shown = { ...step, address: unqualified(step.address), id: shownId(run, step.id) };
  run.report({ phase: "start", ...shown });
  try {
    const result = await work();
    run.report({ phase: "done", elapsedMs: run.now() - started, ...shown });
    return result;
  } catch (error) {
    run.report({ phase: "error", elapsedMs: run.now() - started, ...shown });
    throw error;
  }
}
