// Saves a plan to a file, and shows or applies it later.
import { resolve } from "node:path";
import type { PlanReport } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { filledIn, type InputKind } from "../../model/sources.ts";
import { UnsetVariables } from "../../spec/mistakes.ts";
import type { LoadedRoot } from "../../spec/root.ts";
import type { TransactionRecord } from "../../state/history.ts";
import type { OpenedState } from "../../state/open.ts";
import type { State } from "../../state/store.ts";
import { claimPlan, staleError, supplyPlanned } from "../apply/round.ts";
import type { ApplyResult, ApprovalOptions } from "../options.ts";
import { stalenessOf } from "../plan/expectations.ts";
import { followReads, laterReads } from "../plan/later-reads.ts";
import { changedFiles } from "../plan/named-files.ts";
import * as planFile from "../plan/plan-file.ts";
import type { PlanBody, PlanFile } from "../plan/plan-file.ts";
import type { Plan } from "../plan/plan.ts";
import type { Goal } from "../plan/restoration.ts";
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";
import { Application } from "./apply.ts";
import { wholeConfiguration } from "./configuration.ts";
import { Operation, type Planned, type Subjects } from "./operation.ts";
import {
  changedInputs,
  changedValues,
  changedWorkingFiles,
  differences,
  fileDigests,
  savedInputs,
} from "./saved-inputs.ts";

export async function savePlan(
  workspace: Workspace,
  operation: Operation,
  { plan, run, inputs, sources }: Planned,
  name: string,
): Promise<void> {
  const { store, id: txn } = operation;
  const goesBack = plan.goesBack && true;
  const files = goesBack ? {} : fileDigests(await workspace.loaded());
  const report = { ...plan.report, configuration: wholeConfiguration(run, plan.report) };
  const encoded = planFile.encodePlanned({ ...plan, report });
  const isSealed = store.sealText("") !== undefined;
  const saved = await savedInputs(goesBack ? [] : inputs, {
    txn,
    isSealed,
    text: JSON.stringify(encoded.nodes),
  });
  const body = { plan: encoded, files, env: Object.fromEntries(sources.env), ...saved };
  const given = [...(workspace.options.tags ?? [])].filter(
    ([tag, text]) => tag === "env" || sources.tags.get(tag) === text,
  );
  const tags = Object.fromEntries(goesBack ? given : sources.tags);
  await planFile.writePlanFile(resolve(workspace.root, name), name, {
    lineage: (await operation.transaction()).state.lineage,
    txn,
    created: report.created,
    goes_back: goesBack,
    config_fingerprint: store.hash(JSON.stringify(files)),
    tags,
    switches: (goesBack ? workspace.options.switches : sources.switches) ?? [],
    variables: Object.fromEntries(goesBack ? [] : sources.variables),
    providers: Object.fromEntries(sources.providers),
    changes: report.changes
      .filter(({ skipped }) => !skipped)
      .map(({ address, action }) => ({ addr: address, action })),
    body: store.sealText(JSON.stringify(body)) ?? body,
  });
  const lacked = lackedIn(filled("tag", tags, saved.kept));
  if (lacked.length > 0) {
    const { message, hint } = lackedTagsError(name, lacked);
    workspace.options.onWarning?.(`${message}. ${hint}`);
  }
}

export async function applySaved(
  workspace: Workspace,
  name: string,
  options: ApprovalOptions,
): Promise<ApplyResult> {
  const saved = await openSaved(workspace, name, "write");
  const { file, body, loaded, store, lackedTags } = saved;
  if (lackedTags.length > 0) throw lackedTagsError(name, lackedTags);
  const { plan } = body;
  const { goal, deferred } = plan.report;
  const subjects = plan.goesBack
    ? await pastSubjects(workspace, saved, plan.goesBack)
    : loaded && { workspace, loaded, store };
  if (!subjects) throw staleError((await changedWorkingFiles(workspace, body)).map(changedSince), true);
  return Operation.perform(subjects, plan.goesBack?.kind ?? goal, options, async (operation) => {
    const run = await operation.newRun();
    let stale = await whyStale(workspace, saved, run);
    // Another state's log is no place for this plan's rejection.
    if ((await store.current()).lineage !== file.lineage) throw staleError(stale, true);
    await operation.adopt(plan.report, new Map(Object.entries(file.tags)));
    if (stale.length > 0 && (await isBeingChanged(store, plan))) {
      // The other run's call may yet fail and leave the plan valid, so its claim is what stands in the way.
      const transaction = await operation.transaction();
      await claimPlan({ run, transaction, history: store }, plan, {
        timeoutMs: options.lockTimeoutMs ?? 0,
        saved: true,
      });
      stale = await whyStale(workspace, saved, run);
    }
    if (stale.length > 0) throw staleError(stale, true);
    const asSaved = await operation.withSources(plan, run);
    // A resource may have been created and rolled back since, which leaves no record to make the plan stale.
    const planned = { ...asSaved, plan: await operation.withOrigins(asSaved, await store.current()) };
    const application = new Application(operation, options);
    await application.approve(planned, 1);
    const postponed = await application.apply(planned, file.txn);
    return application.ending(goal, [...deferred.map(({ address }) => address), ...postponed]);
  });
}

export interface ShownPlan {
  readonly plan: PlanReport;
  /** The reasons why it can no longer be applied, if any. */
  readonly stale: readonly string[];
  /** Of a rollback or revert, with the change that it returns to or reverts. */
  readonly goesBack?: { readonly kind: Goal["kind"]; readonly change: TransactionRecord | undefined };
}

export async function showSaved(workspace: Workspace, name: string): Promise<ShownPlan> {
  const saved = await openSaved(workspace, name, "read");
  const { body, loaded, store } = saved;
  const plan = await store.redactPlan(body.plan.report);
  const goal = body.plan.goesBack;
  if (goal) {
    const state = await store.current();
    const stale =
      (await whySpent(saved)) ?? stalenessOf(body.plan, state, await laterReads(body.plan, state, store));
    const change = await (await import("./rollback.ts")).destinationOf(store, goal);
    return { plan, stale, goesBack: { kind: goal.kind, change } };
  }
  if (!loaded) return { plan, stale: (await changedWorkingFiles(workspace, body)).map(changedSince) };
  const stale = await Operation.examine({ workspace, loaded, store }, {}, (run) =>
    whyStale(workspace, saved, run),
  ).catch((error: unknown) => {
    // Whoever reviews a plan need not have its variables. Files and records have been compared by then.
    if (error instanceof UnsetVariables) return [];
    throw error;
  });
  return { plan, stale };
}

async function pastSubjects(workspace: Workspace, saved: Saved, goal: Goal): Promise<Subjects> {
  const spent = await whySpent(saved);
  if (spent) throw staleError(spent, true);
  return (await import("./rollback.ts")).resume(workspace, saved.store, goal);
}

interface Saved {
  readonly file: PlanFile;
  readonly body: PlanBody;
  /** Absent if the specification has changed so that it does not load. */
  readonly loaded: LoadedRoot | undefined;
  readonly store: OpenedState;
  readonly lackedTags: readonly string[];
}

export async function openSaved(
  workspace: Workspace,
  name: string,
  access: "read" | "write",
): Promise<Saved> {
  const file = await planFile.readPlanFile(resolve(workspace.root, name), name);
  const { tags: given = new Map<string, string>(), switches = [], injectVariables } = workspace.options;
  const isItsOwn = ([tag, value]: [string, string]): boolean =>
    file.tags[tag] === null || file.tags[tag] === value;
  const isAsSaved =
    !injectVariables && switches.every((each) => file.switches.includes(each)) && [...given].every(isItsOwn);
  if (!isAsSaved && !file.goes_back) {
    throw new PravoError("failure", "a saved plan brings its own tags", {
      hint: "Leave out -T, and any -t or --env that the plan was not made with, or plan again.",
    });
  }
  const tagsWith = (kept: PlanBody["kept"]): Map<string, string | null> =>
    new Map([...filled("tag", file.tags, kept), ...given]);
  const load = (kept: PlanBody["kept"]): Promise<LoadedRoot> =>
    workspace.load({
      tags: new Map(
        [...tagsWith(kept)].flatMap(([tag, value]) => (value === null ? [] : [[tag, value] as const])),
      ),
      switches: file.switches,
      variables: filled("variable", file.variables, kept),
    });
  // A sealed body is opened with the key of the state, so that has to be found without it.
  const known = typeof file.body === "string" ? {} : file.body.kept;
  const attempt = await load(known)
    .then(async (loaded) => ({ loaded, store: await workspace.state(access, loaded) }))
    .catch((error: unknown) => {
      if (error instanceof PravoError && error.kind === "specification") return error;
      throw error;
    });
  const store =
    attempt instanceof PravoError ? await workspace.lastUsedState(attempt, file.lineage) : attempt.store;
  // Reading the state unlocks its key.
  const state = await store.current();
  if (typeof file.body === "string" && state.lineage !== file.lineage)
    throw staleError([otherState(file, state)], true);
  const encoded =
    typeof file.body === "string"
      ? (JSON.parse(store.unsealText(file.body)) as planFile.EncodedBody)
      : file.body;
  const body = { ...encoded, plan: planFile.decodePlanned(encoded.plan) };
  const lackedTags = lackedIn(tagsWith(body.kept));
  if (attempt instanceof PravoError) return { file, body, store, loaded: undefined, lackedTags };
  const isLoaded = known === body.kept || Object.keys(body.kept).length === 0;
  return { file, body, store, loaded: isLoaded ? attempt.loaded : await load(body.kept), lackedTags };
}

function filled(
  kind: InputKind,
  texts: PlanFile["tags"],
  kept: PlanBody["kept"],
): Map<string, string | null> {
  return filledIn(kind, Object.entries(texts), new Map(Object.entries(kept)));
}

function lackedIn(tags: ReadonlyMap<string, string | null>): string[] {
  return [...tags].flatMap(([tag, value]) => (value === null ? tag : []));
}

function lackedTagsError(name: string, tags: readonly string[]): PravoError {
  return new PravoError("failure", `${name} does not hold the tags that may be secret: ${tags.join(", ")}`, {
    hint: `Give them again: pravo apply ${name} ${tags.map((tag) => `-t ${tag}=VALUE`).join(" ")}`,
  });
}

function otherState(file: PlanFile, { lineage = "none" }: State): string {
  return `it was made for another state (lineage ${file.lineage}, not ${lineage})`;
}

function changedSince(what: string): string {
  return `the configuration changed since the plan was made (${what})`;
}

/** Whether a live run has a call in flight for an address that the plan relies on. */
async function isBeingChanged(store: OpenedState, { expected }: Plan): Promise<boolean> {
  const { doubts } = await store.current();
  const callers = new Set(expected.flatMap(({ address }) => doubts.get(address) ?? []).map(({ txn }) => txn));
  return (await Promise.all([...callers].map((txn) => store.isRunning(txn)))).includes(true);
}

/** Undefined if the plan is for this state, and has not been applied. */
async function whySpent({ file, store }: Saved): Promise<string[] | undefined> {
  const state = await store.current();
  if (state.lineage !== file.lineage) return [otherState(file, state)];
  const appliedBy = await store.appliedBy(file.txn);
  return appliedBy === undefined ? undefined : [`it has been applied already, by transaction ${appliedBy}`];
}

/** Where it finds no reason, it leaves `run` with the values that the plan was made with. */
async function whyStale(workspace: Workspace, saved: Saved, run: Run): Promise<string[]> {
  const { file, body, loaded, store, lackedTags } = saved;
  const spent = await whySpent(saved);
  if (spent) return spent;

  const state = await store.current();
  const versions = Object.entries(file.providers).flatMap(([source, then]) => {
    const now = [...run.providers].find(([each]) => each === source)?.[1].version ?? then;
    return now === then ? [] : `provider version changed (${source} ${then} -> ${now})`;
  });
  const reads = await laterReads(body.plan, state, store);
  const reasons = [
    ...differences(body.files, loaded && !file.goes_back ? fileDigests(loaded) : {}).map(changedSince),
    ...versions,
    ...changedFiles(body.plan, run),
    ...stalenessOf(body.plan, state, reads),
  ];
  // `show` may be run without the withheld tags, and then cannot evaluate what reads them.
  if (reasons.length > 0 || lackedTags.length > 0) return reasons;

  supplyPlanned(run, body.plan, state);
  const inputs = file.goes_back
    ? changedValues(body, run).map(
        (address) => `${address} gets another value from the inputs that are given now`,
      )
    : (await changedInputs(workspace, file, body, run)).map(changedSince);
  return inputs.length > 0 ? inputs : followReads(body.plan, reads, run).stale;
}
