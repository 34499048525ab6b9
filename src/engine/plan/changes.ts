import { unqualified, type Address } from "../../model/address.ts";
import { formatDuration } from "../../model/duration.ts";
import type { Action, Change } from "../../model/change.ts";
import type { ProviderMode, RefreshAge } from "../../model/node.ts";
import { formatPath } from "../../model/path.ts";
import { isKnown } from "../../model/value.ts";
import { markedOf } from "../../state/codec.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { Readers } from "../graph/readers.ts";
import { instanceServing } from "../run.ts";
import { lifecycleNotes, remarking, sensitivityNotes } from "./amendments.ts";
import type { Outcome } from "./outcome.ts";
import type { Pass } from "./pass.ts";
import { changesObject, destroysOld } from "./plan.ts";
import { isDue, isMarked, REASONS } from "./reach.ts";
import type { RemovalOutcome } from "./removals.ts";

export function describeNode(
  pass: Pass,
  outcome: Outcome & { readonly node: { readonly mode: ProviderMode } },
  context: { readonly readers: () => Readers; readonly createFirst: Address | undefined },
): Change {
  const { node, record, work, skipped, object, value, requiresReplace = [], causes = [] } = outcome;
  const moved = record !== undefined && record.address !== node.address;
  const sensitivity = remarking(pass, outcome);
  const amendments = listed([
    ...(sensitivity ? sensitivityNotes(sensitivity) : []),
    ...lifecycleNotes(record, outcome.binding),
  ]);
  const action = actionOf(outcome, moved, sensitivity !== undefined);
  const read = readOf(pass, record);
  const shown = (!skipped || sensitivity !== undefined) && node.mode !== "ephemeral";
  const before = node.mode === "managed" && !skipped ? object : record?.object;
  // Every member of a group would list every reader of it, so those are named only where they explain drift.
  const dependents = read.drift
    ? context.readers().of(node.address)
    : changesObject(work)
      ? [...new Set(context.readers().along(node.address))]
      : undefined;
  const replacement = requiresReplace.map(
    (path) => `the provider cannot change ${formatPath(path)} in place; replacement required`,
  );
  return {
    address: unqualified(node.address),
    mode: node.mode,
    type: node.type,
    provider: instanceServing(node).source,
    providerKey: instanceServing(node).key,
    action,
    reasons: skipped
      ? (amendments ?? skipReasons(pass, outcome))
      : [...causes, ...(amendments ?? []), ...readReasons(pass, record, outcome.age), ...replacement],
    dependencies: outcome.dependencies,
    before: shown && before ? markedOf(before) : undefined,
    after: shown ? value : undefined,
    requiresReplace: action === "replace" ? requiresReplace : undefined,
    createFirst: destroysOld(outcome) ? context.createFirst : undefined,
    forgetsOld: (action === "replace" && !destroysOld(outcome)) || undefined,
    movedFrom: moved ? record.address : undefined,
    importId: outcome.importId,
    amendments,
    changedFiles: read.drift && listed(outcome.changedFiles),
    deferred: work === "evaluate" || outcome.unopened,
    skipped: skipped && !moved && !amendments,
    refreshed: read.refreshed,
    drift: read.drift,
    marked: read.marked,
    dependents,
    warnings: listed([...outcome.warnings, ...rollbackWarnings(pass, outcome)]),
  };
}

export function describeRemoval(pass: Pass, removal: RemovalOutcome): Change {
  const { address, deposed, binding, record, object, fate, warnings } = removal;
  const cause =
    pass.request.goal === "destroy"
      ? "every record is destroyed"
      : pass.request.rollback
        ? "it was not there then"
        : REASONS.removed;
  const retention =
    fate === "retain"
      ? [
          binding.retained || !pass.request.rollback
            ? "$lifecycle.destroy is false, so its object stays"
            : "it was imported since, so its object stays",
        ]
      : [];
  return {
    address,
    mode: binding.mode,
    type: binding.type,
    provider: binding.provider,
    providerKey: binding.providerKey,
    action: fate === "destroy" ? "delete" : fate === "retain" ? "forget" : "no-op",
    reasons: record
      ? [cause, ...retention, ...readReasons(pass, record, pass.run.settings.refresh)]
      : ["it was replaced, and is still to be destroyed"],
    dependencies: binding.dependencies,
    before: markedOf(object),
    deposed,
    ...readOf(pass, record),
    warnings: listed([...warnings]),
  };
}

function actionOf({ node, work, skipped }: Outcome, moved: boolean, remarked: boolean): Action {
  if (work === "create" || work === "update" || work === "replace") return work;
  if (remarked && node.mode === "managed") return "update";
  if (node.mode === "ephemeral") return "open";
  if (node.mode === "call") return "call";
  if (node.mode === "data" && !skipped) return "read";
  return moved ? "move" : "no-op";
}

function readOf(
  pass: Pass,
  record: ResourceRecord | undefined,
): Pick<Change, "refreshed" | "drift" | "marked"> {
  const reading = pass.refresher.found(record);
  const marked = record && isMarked(record) ? true : undefined;
  if (!reading) return { marked };
  const { object, drifted, computedOnly } = reading;
  const before = markedOf(reading.record.object);
  const drift = drifted ? { before, after: object ? markedOf(object) : undefined, computedOnly } : undefined;
  return { refreshed: true, drift, marked };
}

function readReasons(pass: Pass, record: ResourceRecord | undefined, age: RefreshAge): string[] {
  if (!record) return [];
  const reading = pass.refresher.found(record);
  if (reading?.drifted) return [REASONS.drift];
  if (reading?.object === null) return ["refresh found that the object is still gone"];
  if (reading)
    return [
      reading.object === record.object || record.mode === "managed"
        ? REASONS.confirmed
        : "its result changed",
    ];
  if (pass.request.refresh === "false") return [REASONS.unrefreshed];
  return isDue(record, age, pass.run.now()) ? [] : [REASONS.fresh];
}

function skipReasons(pass: Pass, { record, age }: Outcome): string[] {
  const read = readReasons(pass, record, age);
  if (pass.request.goal === "refresh" || !record) return read;
  if (read.length > 0) return [...read, REASONS.skipped];
  const old = formatDuration(pass.run.now() - Date.parse(record.refreshedAt ?? record.appliedAt));
  const limit = age === 0 ? "always" : formatDuration(age);
  return [
    REASONS.skipped,
    `not read: the plan did not reach it; the record is ${old} old, its refresh age is ${limit}`,
  ];
}

function rollbackWarnings({ request }: Pass, { work, value }: Outcome): string[] {
  if (!request.rollback || (work !== "create" && work !== "replace")) return [];
  const computed = [...value.value].filter(([, attribute]) => !isKnown(attribute)).map(([name]) => name);
  if (computed.length === 0) return [];
  return [`it is created anew, so the values that it had may not come back: ${computed.sort().join(", ")}`];
}

function listed(texts: readonly string[] = []): readonly string[] | undefined {
  return texts.length > 0 ? texts : undefined;
}
