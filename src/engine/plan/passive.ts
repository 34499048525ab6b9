import { unqualified } from "../../model/address.ts";
import { canonicalText, isKnown, type ObjectValue } from "../../model/value.ts";
import type { MarkedValue } from "../../model/path.ts";
import { markedOf } from "../../state/codec.ts";
import type { StoredObject } from "../../state/record.ts";
import { declaredBinding } from "../binding.ts";
import { certain } from "../errors.ts";
import { compute, openEphemeral, pendingValue, readDataSource, type Evaluation } from "../evaluation.ts";
import { marked } from "../providers/objects.ts";
import { isSameInstance } from "../providers/setup.ts";
import { blockOf, instanceServing, schemaOf, subjectOf } from "../run.ts";
import { withTodaysSecrets } from "./going-back.ts";
import { areSameFiles } from "./named-files.ts";
import type { ConfiguredVisit, Decision } from "./outcome.ts";
import type { Pass } from "./pass.ts";
import { causesToReach, isDue, REASONS } from "./reach.ts";

/** Decides about a node that changes nothing: it is evaluated now, or waits for apply. */
export function planPassive(pass: Pass, visit: ConfiguredVisit): Decision | Promise<Decision> {
  const { node, configuration, setup, warnings } = visit;
  const { run, calls, refresher, leases } = pass;
  const evaluation = { run, node, configuration, subject: subjectOf(run, node, warnings) };
  if (node.mode === "data") return (pass.request.rollback ? planPastData : planData)(pass, visit, evaluation);

  const work = node.mode === "ephemeral" ? "open" : "none";
  const causes = causesToWait(pass, visit);
  if (causes.length > 0) {
    const value = pendingValue(run, node, configuration);
    return work === "open" ? { work, unopened: true, value, causes } : postponed(pass, { value, causes });
  }
  const evaluate = (): Promise<MarkedValue<ObjectValue>> =>
    refresher.limit(() => (setup ? openEphemeral(evaluation, setup, leases) : compute(evaluation)));
  const inputs = (): string => canonicalText(configuration.value);
  return calls.values.once(node.address, inputs, evaluate).then((value) => ({ work, value }));
}

/** A refresh makes nothing known, so there the node is left alone. */
function postponed({ request }: Pass, decision: Omit<Decision, "work">): Decision {
  return request.goal === "refresh"
    ? { work: "none", skipped: true, value: decision.value }
    : { ...decision, work: "evaluate" };
}

function causesToWait(pass: Pass, { node, configuration, edges, setup }: ConfiguredVisit): string[] {
  const pending = edges
    .filter((edge) => pass.standing(edge).pending)
    .map(unqualified)
    .join(", ");
  if (!isKnown(configuration.value) || (setup && setup.digest === undefined)) {
    return [`inputs depend on values known only after apply: ${pending}`];
  }
  // A function sees only its arguments. The others look at the world, which their inputs are about to change.
  return pending !== "" && node.mode !== "call" ? [`it depends on a pending change: ${pending}`] : [];
}

/** In a rollback, a data source that is asked what it was asked then gives what it gave then. */
async function planPastData(pass: Pass, visit: ConfiguredVisit, evaluation: Evaluation): Promise<Decision> {
  const { run, request, refresher, calls } = pass;
  const { node, configuration, dependencies } = visit;
  const setup = certain(visit.setup, `the provider of ${node.address}`);
  const then = request.rollback?.recordedResult(run, node, configuration);
  let decision: Decision;
  if (!then || (then.sensitive.length > 0 && causesToWait(pass, visit).length > 0))
    decision = await planData(pass, visit, evaluation);
  else {
    const read = (): Promise<StoredObject> => refresher.limit(() => readDataSource(evaluation, setup));
    const inputs = (): string => canonicalText(configuration.value);
    const object =
      then.sensitive.length > 0
        ? withTodaysSecrets(then, await calls.data.once(node.address, inputs, read))
        : then;
    const binding = declaredBinding(run, node, configuration, { setup, dependencies, protected: false });
    decision = {
      work: "record",
      value: markedOf(object),
      binding,
      object,
      causes: ["it gives what it gave then"],
    };
  }
  if (pass.recordsData) return decision;
  return { work: decision.work === "evaluate" ? "evaluate" : "none", value: decision.value };
}

function planData(pass: Pass, visit: ConfiguredVisit, evaluation: Evaluation): Decision | Promise<Decision> {
  const { run, request, state, refresher, calls } = pass;
  const { node, configuration, record, dependencies, age } = visit;
  const setup = certain(visit.setup, `the provider of ${node.address}`);
  const binding = declaredBinding(run, node, configuration, { setup, dependencies, protected: false });
  const waiting = causesToWait(pass, visit);
  if (waiting.length > 0) {
    return postponed(pass, { value: pendingValue(run, node, configuration), binding, causes: waiting });
  }

  const causes = record
    ? causesToReach(record, {
        binding,
        schemaVersion: schemaOf(run, node).version,
        sameInstance: isSameInstance(record, instanceServing(node), state),
        unknownInputs: () => [],
        inDoubt: false,
      })
    : [REASONS.new];
  if (record && causes.length === 0) {
    const isStale = (): boolean =>
      isDue(record, age, run.now()) || !areSameFiles(record.files, pass.files.digests(configuration.value));
    const due = request.refresh === "all" || (request.refresh !== "false" && isStale());
    const value = marked(blockOf(run, node), record.object.attributes, configuration);
    if (!due) return { work: "none", skipped: true, value, binding: { ...binding, files: record.files } };
  }
  const read = calls.data.once(
    node.address,
    () => canonicalText(configuration.value),
    () => refresher.limit(() => readDataSource(evaluation, setup)),
  );
  return read.then((object) => {
    if (record) refresher.noteData(record, object);
    const files = pass.files.digestsAfterCall(configuration.value);
    const unchanged =
      record !== undefined && causes.length === 0 && refresher.found(record)?.object === record.object;
    return {
      work: unchanged ? "none" : "record",
      value: markedOf(object),
      binding: { ...binding, files },
      object,
      causes,
    };
  });
}
