import type { Address } from "../../model/address.ts";
import { VALUE_TYPE } from "../../model/builtin.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { MarkedValue } from "../../model/path.ts";
import { equalValues, type ObjectValue } from "../../model/value.ts";
import type { Provider } from "../../provider/provider.ts";
import type { Node, NodeConfiguration } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import type { CallStarted, Fact } from "../../state/events.ts";
import type { Binding, ResourceRecord, StoredObject } from "../../state/record.ts";
import type { Transaction } from "../../state/store.ts";
import { bindingOf } from "../binding.ts";
import { certain, interrupted, throwAll } from "../errors.ts";
import type { ProjectFiles } from "../files/project.ts";
import { Withdrawal } from "../graph/scheduler.ts";
import { isTimeBound } from "../lifecycle/attributes.ts";
import { incompatibilities } from "../lifecycle/compatibility.ts";
import type { PlannedNode } from "../plan/plan.ts";
import { marked, readObject, schemaIn, storable } from "../providers/objects.ts";
import { proposeChange, proposeDestroy, type Proposal } from "../providers/proposal.ts";
import { place, type Session, type Subject } from "../providers/session.ts";
import { schemaOf, type Run } from "../run.ts";
import type { Pace } from "./pace.ts";

/** Far less than claims take to lapse. */
const LONG_WAIT_MS = 5000;

/** What the steps that touch a real object share. */
export interface Step {
  readonly run: Run;
  readonly transaction: Transaction;
  readonly session: Session;
  readonly subject: Subject;
  readonly pace: Pace;
  /** Called when the intent is durable, just before the provider is. */
  readonly announce: () => void;
}

export interface ChangeStep extends Step {
  readonly node: Node;
  readonly planned: PlannedNode;
  readonly configuration: NodeConfiguration;
  readonly binding: Binding;
  readonly files: ProjectFiles;
  /** The record that the new object succeeds, though a replacement may have destroyed it by now. */
  readonly predecessor: ResourceRecord | undefined;
  /** The key under which the current object is kept once the new one exists. */
  readonly deposeAs: string | undefined;
}

/** Plans again with the values now known, and refuses anything but what was approved. */
export async function replan(
  step: ChangeStep,
): Promise<Proposal & { readonly value: MarkedValue<ObjectValue> }> {
  const { run, session, subject, node, planned, configuration, binding } = step;
  const prior = planned.work === "update" ? certain(planned.object, `the object of ${node.address}`) : null;
  const request = {
    prior,
    configuration: configuration.value,
    ignored: binding.ignoreChanges,
    plannedPrivate: planned.plannedPrivate,
  };
  const proposal = await step.pace.inTurn(() => proposeChange(session, subject, request));
  const { block } = schemaOf(run, node);
  const approved = certain(planned.value, `the plan of ${node.address}`).value;
  const differences =
    proposal.action === "replace"
      ? [`${node.address} was to be updated in place, and must now be replaced`]
      : incompatibilities(block, approved, proposal.planned.attributes).map(
          ({ path, message }) => `${place(node, path)} ${message}`,
        );
  if (differences.length === 0)
    return { value: marked(block, proposal.planned.attributes, configuration), ...proposal };
  const lines = differences.map((line) => `\n  - ${run.pool.secrets.mask(line)}`).join("");
  throw new PravoError(
    "stale",
    `provider ${binding.providerKey} now plans ${node.address} differently:${lines}`,
    {
      hint: 'Nothing unapproved was done. Run "pravo plan" again.',
    },
  );
}

/** Creates or updates the object, and records whatever exists afterwards, also on failure. */
export async function changeObject(step: ChangeStep, proposal: Proposal): Promise<StoredObject> {
  const { run, transaction, session, subject, node, planned, configuration, predecessor, deposeAs } = step;
  const { address, type } = node;
  const updating = planned.work === "update";
  const { attributes, ...carried } = proposal.planned;
  const request = {
    type,
    prior: (updating && planned.object?.attributes) || null,
    planned: attributes,
    configuration: proposal.configuration,
    ...carried,
  };
  const intent = { call: updating ? "update" : "create", configHash: step.binding.configHash } as const;
  const answer = await callProvider(step, intent, request);
  const refusal = session.refusal(subject, answer);
  if (!answer.object) {
    const violations = [{ path: [], message: "is null, though no error was reported" }];
    return fail(step, refusal ?? session.fault(subject, "no object", violations));
  }

  const schema = schemaOf(run, node);
  const { object, violations } = storable(schema, answer.object, configuration);
  const departures = refusal ? [] : incompatibilities(schema.block, attributes, object.attributes);
  const error =
    refusal ??
    session.breach(subject, "an invalid object", violations) ??
    session.breach(subject, "an object that is not as planned", departures, answer.legacy);
  const binding: Binding = {
    ...step.binding,
    configHash: error ? undefined : step.binding.configHash,
    files: step.files.digestsAfterCall(configuration.value),
    tainted: error !== undefined && !updating,
    timeBound: isTimeBound(schema.block, object.attributes, run.now()),
  };
  await transaction.record({
    type: "ObjectRecorded",
    address,
    action: planned.work === "replace" ? "replace" : updating ? "update" : "create",
    revision: (predecessor?.revision ?? 0) + 1,
    generation: predecessor?.generation ?? transaction.id,
    binding,
    object,
    deposeAs,
  });
  if (!error) return object;
  const fate = binding.tainted
    ? "is recorded as tainted, so the next apply replaces it"
    : "is recorded as it was left";
  throw new PravoError(error.kind, error.message, {
    hint: [error.hint, `${address} ${fate}.`].filter(Boolean).join(" "),
  });
}

export async function destroyObject(
  step: Step,
  prior: StoredObject,
  { deposed, replacing }: { readonly deposed?: string | undefined; readonly replacing: boolean },
): Promise<void> {
  const { transaction, session, subject } = step;
  const { address, type } = subject;
  const privateData = await step.pace.inTurn(() => proposeDestroy(session, subject, prior));
  const request = {
    type,
    prior: prior.attributes,
    planned: null,
    configuration: null,
    private: privateData,
    identity: prior.identity,
  };
  const answer = await callProvider(step, { call: "destroy", deposed }, request);
  const violations = answer.object ? [{ path: [], message: "still exists after its destruction" }] : [];
  const error = session.refusal(subject, answer) ?? session.breach(subject, "an invalid object", violations);
  if (!error) return transaction.record({ type: "ObjectDestroyed", address, deposed, replacing });

  const record = deposed === undefined ? transaction.state.records.get(address) : undefined;
  const schema = schemaIn(session.provider.schema.resources, subject);
  const left = answer.object && storable(schema, answer.object, markedOf(prior)).object;
  if (!record || !left || equalValues(left.attributes, prior.attributes)) return fail(step, error, deposed);
  const { revision, generation } = record;
  const binding = { ...bindingOf(record), configHash: undefined };
  await transaction.record({
    type: "ObjectRecorded",
    address,
    action: "update",
    revision: revision + 1,
    generation,
    binding,
    object: left,
  });
  throw error;
}

/** A replacement may be the same real object as the one it deposed, and then it has just gone too. */
export async function confirmReplacement(
  step: Step,
  record: ResourceRecord,
  current: StoredObject,
): Promise<void> {
  if (await step.pace.inTurn(() => readObject(step.session, step.subject, current))) return;
  const { address, revision, generation } = record;
  await step.transaction.record({
    type: "DriftFound",
    record: { address, revision, generation },
    object: null,
  });
  throw new PravoError("failure", `${address}: destroying the old object removed its replacement too`, {
    hint: "They were the same real object, so create_before_destroy cannot work for it. The next apply creates it again.",
  });
}

/** Makes the call that changes an object, once its intent is durable and its turn has come. */
async function callProvider(
  step: Step,
  intent: Pick<CallStarted, "call" | "deposed" | "configHash">,
  request: Parameters<Provider["apply"]>[0],
): ReturnType<Provider["apply"]> {
  const { run, transaction, session, subject, pace } = step;
  const { address, type } = subject;
  if (run.signal?.aborted) throw interrupted();
  const isLight = pace.weightOf(type, intent.call) < 1;
  if (isLight && pace.hasFailed) throw new Withdrawal();
  const began = run.now();
  // A `#Value` exists only in its record, so a call that is cut off leaves nothing in doubt.
  if (type !== VALUE_TYPE)
    await transaction.record({ type: "CallStarted", address, resourceType: type, ...intent });
  const [declared, isAhead] = [run.now(), isLight || pace.isCrowded];
  const isStopping = (): boolean => pace.hasFailed || run.signal?.aborted === true;
  let hasStarted = false;
  try {
    return await pace.inTurn(async () => {
      // Another run may have taken over meanwhile.
      if (isAhead && !isStopping() && run.now() - declared > LONG_WAIT_MS) await transaction.record();
      if (isAhead && isStopping()) throw new Withdrawal();
      step.announce();
      hasStarted = true;
      const called = run.now();
      const answer = await session.send(subject, (provider) => provider.apply(request));
      pace.observe(type, intent.call, { intentMs: declared - began, callMs: run.now() - called });
      if (session.refusal(subject, answer)) pace.hasFailed = true;
      return answer;
    });
  } catch (error) {
    if (hasStarted) throw error;
    // Nothing was done, so nothing may stay in doubt.
    const message = "not started, as the apply was stopping";
    await transaction.record({ type: "CallFailed", address, deposed: intent.deposed, message });
    throw error;
  }
}

async function fail({ transaction, subject }: Step, error: PravoError, deposed?: string): Promise<never> {
  const failure: Fact = { type: "CallFailed", address: subject.address, deposed, message: error.message };
  await transaction.record(failure).catch((unrecorded: unknown) => throwAll([unrecorded, error]));
  throw error;
}

export function stillUnknown(address: Address | string): PravoError {
  return new PravoError("failure", `${address} is still unknown at apply time`, {
    hint: "It reads a value that nothing in this apply produces. Apply without --target, or check what it refers to.",
  });
}
