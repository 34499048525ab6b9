import { BUILTIN_SOURCE, BUILTIN_VERSION, builtinSchema } from "../../model/builtin.ts";
import { hasOrigin, isPending, type Change, type PlanReport } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { Input, Sources } from "../../model/sources.ts";
import type { TransactionKind } from "../../model/transaction.ts";
import type { LoadedRoot } from "../../spec/root.ts";
import type { OpenedState } from "../../state/open.ts";
import type { TransactionId } from "../../state/record.ts";
import type { State, Transaction, TransactionLabels } from "../../state/store.ts";
import type { RunOptions } from "../options.ts";
import { afterOwnReads } from "../plan/expectations.ts";
import type { Plan, PlanRequest } from "../plan/plan.ts";
import { Planner } from "../plan/planner.ts";
import type { Restoration } from "../plan/restoration.ts";
import { ProviderPool } from "../providers/pool.ts";
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";
import { changedReferences } from "./configuration.ts";
import { withDoubtWarnings } from "./doubts.ts";
import { inputsOf } from "./inputs.ts";
import { checkoutOf } from "./checkout.ts";
import { labelsOf, type Disclosure } from "./labels.ts";
import { findPlugin, importedProviders, schemasOf, type RootProvider } from "./plugins.ts";
import { recordOf, withFormerSecrets } from "./sources.ts";

const STOP_GRACE_MS = 30_000;

/** A root's files, or the earlier ones that a rollback puts together. */
export type Evaluable = Pick<LoadedRoot, "requirements" | "settings" | "environment" | "specify">;

export interface Subjects {
  readonly workspace: Workspace;
  readonly loaded: Evaluable;
  readonly store: OpenedState;
  /** In a rollback, what the remote outputs gave back then. */
  readonly recordedInputs?: Pick<Sources["inputs"], "get"> | undefined;
  readonly restoration?: Restoration | undefined;
}

/** A plan with the evaluation that it was made from. */
export interface Planned {
  readonly plan: Plan;
  readonly run: Run;
  readonly inputs: readonly Input[];
  readonly sources: Sources;
}

export type Ending<Result> = { readonly status: "planned" | "applied"; readonly summary: string } & (
  | { readonly result: Result }
  /** The transaction has finished all that it was let do, and the command fails for the rest. */
  | { readonly refusal: PravoError }
);

/** One transaction, and the provider processes that it uses. */
export class Operation {
  readonly id: TransactionId;
  readonly store: OpenedState;
  readonly providers: readonly RootProvider[];
  readonly restoration: Restoration | undefined;
  /** Set once the plan is approved and its claims are held: a failure from then on is no mere rejection. */
  progress: (() => string) | undefined;
  readonly #subjects: Subjects;
  readonly #kind: TransactionKind;
  readonly #options: RunOptions;
  readonly #pool: ProviderPool;
  /** Asked at once, so that git works while the plan is made, and is started from a process that is still small. */
  readonly #checkout: ReturnType<typeof checkoutOf>;
  #begun: Promise<{ transaction: Transaction; labels: TransactionLabels }> | undefined;
  #planned = false;
  #latest: Planned | undefined;

  private constructor(
    subjects: Subjects,
    kind: TransactionKind,
    options: RunOptions,
    providers: RootProvider[],
  ) {
    this.id = subjects.store.newTransactionId();
    this.store = subjects.store;
    this.#checkout = checkoutOf(subjects.workspace.root);
    this.providers = providers;
    this.restoration = subjects.restoration;
    this.#subjects = subjects;
    this.#kind = kind;
    this.#options = options;
    this.#pool = new ProviderPool((source) => findPlugin(subjects.workspace, providers, source));
  }

  /** Records and starts nothing until it is asked to. */
  static async #open(subjects: Subjects, kind: TransactionKind, options: RunOptions): Promise<Operation> {
    return new Operation(
      subjects,
      kind,
      options,
      await importedProviders(subjects.workspace, subjects.loaded),
    );
  }

  /** Runs `work` on a fresh evaluation, and records nothing. */
  static async examine<Result>(
    subjects: Subjects,
    options: RunOptions,
    work: (run: Run) => Promise<Result>,
  ): Promise<Result> {
    const operation = await Operation.#open(subjects, "plan", options);
    try {
      // Reading the state readies its hash.
      await subjects.store.current();
      return await work({ ...(await operation.newRun()), report() {} });
    } finally {
      await operation.#pool.close();
    }
  }

  /** Runs `work`, and ends the transaction and the processes however it goes. */
  static async perform<Result>(
    subjects: Subjects,
    kind: TransactionKind,
    options: RunOptions,
    work: (operation: Operation) => Promise<Ending<Result>>,
  ): Promise<Result> {
    const operation = await Operation.#open(subjects, kind, options);
    const pool = operation.#pool;
    let grace: NodeJS.Timeout | undefined;
    const stop = (): void => {
      grace = setTimeout(() => void pool.close(), STOP_GRACE_MS);
      void pool.stop();
    };
    options.stop?.addEventListener("abort", stop);
    try {
      const ending = await work(operation).catch((error: unknown) => operation.#fail(error));
      const { status, summary } = ending;
      const transaction = await operation.transaction();
      if (status === "applied" && "result" in ending) await operation.#reviseSources(transaction);
      await Promise.all([transaction.finish(status, summary), pool.close()]);
      if ("refusal" in ending) throw ending.refusal;
      return ending.result;
    } finally {
      options.stop?.removeEventListener("abort", stop);
      clearTimeout(grace);
      await pool.close();
    }
  }

  async #fail(error: unknown): Promise<never> {
    const rejected = this.#planned && !this.progress;
    const summary = this.progress?.() ?? (rejected ? "nothing was applied" : "the plan failed");
    // The first failure is the one to tell; a log that cannot take the ending lists the run as interrupted.
    await this.#begun
      ?.then(({ transaction }) => transaction.finish(rejected ? "rejected" : "failed", summary))
      .catch(() => {});
    throw error;
  }

  /** It begins after the first plan, which shows what its command line may keep. */
  async transaction(): Promise<Transaction> {
    return (await this.#begin({})).transaction;
  }

  #begin(disclosure: Disclosure): Promise<{ transaction: Transaction; labels: TransactionLabels }> {
    return (this.#begun ??= labelsOf(this.#subjects.workspace, disclosure, this.#checkout).then(
      async (common) => {
        const labels = { ...common, kind: this.#kind };
        return { transaction: await this.store.begin(labels, this.id), labels };
      },
    ));
  }

  /** Records a plan that was made earlier, with the tags that it found not to be secret. */
  async adopt(report: PlanReport, tags: Sources["tags"]): Promise<void> {
    const { transaction } = await this.#begin({ tags });
    const plan = { ...essentials(report), configuration: changedReferences(report) };
    await transaction.record({ type: "PlanMade", plan });
    this.#planned = true;
  }

  /** The plan with all that `run`, which has its values, was evaluated from. */
  async withSources(plan: Plan, run: Run): Promise<Planned> {
    const { store } = this;
    const inputs = await withFormerSecrets(store, run.specification.inputs());
    const environment = await this.#subjects.loaded.environment();
    const isSealed = store.sealText("") !== undefined;
    const sources = {
      ...run.specification.sources(),
      ...recordOf(inputs, { environment, isSealed }),
      providers: new Map(this.providers.map(({ source, version }) => [source, version])),
    };
    return (this.#latest = { plan, run, inputs, sources });
  }

  /**
   * What a plan left unknown may show that an input is no secret, or be a digest's result. A last round, with
   * nothing to do, then records the sources again.
   */
  async #reviseSources(transaction: Transaction): Promise<void> {
    const planned = this.#latest;
    if (!planned || !isComplete(planned.plan.report) || this.restoration?.restoredBy(planned.plan)) return;
    const { sources } = await this.withSources(planned.plan, planned.run);
    const extentOf = ({ withheld, kept, inputs }: Sources): string =>
      JSON.stringify([[...(withheld ?? [])], kept?.size, inputs.size]);
    if (extentOf(sources) !== extentOf(planned.sources))
      await transaction.record({ type: "ApplyBegun", sources, basis: planned.plan.basis, partial: false });
  }

  /** The plan with the origin of each change. One that changes nothing reads nothing of the past. */
  async withOrigins({ plan, run, sources }: Planned, state: State): Promise<Plan> {
    if (!plan.report.changes.some(hasOrigin)) return plan;
    const { workspace, loaded, store } = this.#subjects;
    const [{ withOrigins }, { isBehind }, { labels }] = await Promise.all([
      import("../plan/origins.ts"),
      import("./stale-branch.ts"),
      this.#begin({}),
    ]);
    const checkout = { ...labels, directory: workspace.root, user: store.user, files: sources.files };
    return withOrigins(plan, {
      run,
      state,
      store,
      specify: () => loaded.specify(schemasOf(this.providers)),
      isBehind: (author) => isBehind(checkout, author, store),
    });
  }

  /** A fresh evaluation of the specification. */
  async newRun(): Promise<Run> {
    const { workspace, loaded, recordedInputs } = this.#subjects;
    const { onProgress, log } = workspace.options;
    const { signal, parallelism = defaultParallelism(workspace) } = this.#options;
    const specification = await loaded.specify(schemasOf(this.providers));
    this.#pool.secrets.inputs = () => specification.secretInputs();
    return {
      specification,
      directory: workspace.root,
      settings: await loaded.settings(),
      providers: new Map([
        [BUILTIN_SOURCE, { version: BUILTIN_VERSION, schema: builtinSchema }],
        ...this.providers.map(({ source, version, schema }) => [source, { version, schema }] as const),
      ]),
      pool: this.#pool,
      input: inputsOf(workspace, { signal, recorded: recordedInputs }),
      hash: (text) => this.store.hash(text),
      unkeyedHash: (text) => this.store.unkeyedHash(text),
      now: Date.now,
      parallelism,
      signal,
      report: (progress) => onProgress?.(progress, this.id),
      log: (message) => log?.(message),
    };
  }

  /** Plans against the latest state, and records the reads and the plan. */
  async plan(request: PlanRequest): Promise<Planned> {
    this.#pool.beginRound();
    const [state, run] = await Promise.all([this.store.current(), this.newRun()]);
    const planner = new Planner(run, { ...request, full: request.full || run.settings.full }, state);
    const made = await planner.plan().catch(async (error: unknown) => {
      const { transaction } = await this.#begin({ secretId: request.importing?.id });
      await transaction.record(...planner.reads());
      throw error;
    });
    const planned = await this.withSources(made, run);
    const id = request.importing?.id;
    const { transaction, labels } = await this.#begin({
      tags: planned.sources.tags,
      secretId: made.report.changes.some(({ importId }) => importId === id) ? undefined : id,
    });
    const { command, actor, reason, gitRevision } = labels;
    const traced = await this.withOrigins(planned, state);
    const report = await withDoubtWarnings(
      { ...traced.report, command, actor, reason, gitRevision },
      state,
      this.store,
    );
    const plan = { ...essentials(report), configuration: changedReferences(report, run) };
    await transaction.record(...planner.reads(), { type: "PlanMade", plan });
    this.#planned = true;
    const expected = afterOwnReads(made.expected, transaction.state, this.id);
    return { ...planned, plan: { ...made, report, expected } };
  }
}

/** Whether applying it brings the whole estate to its sources. */
function isComplete({ goal, targets, deferred }: PlanReport): boolean {
  return goal === "apply" && targets === undefined && deferred.length === 0;
}

/** What the log keeps of a plan: nothing that grows with the nodes that it leaves alone. */
function essentials(report: PlanReport): PlanReport {
  const notable = (change: Change): boolean =>
    isPending(change) || change.deferred === true || change.drift !== undefined;
  return { ...report, changes: report.changes.filter(notable) };
}

function defaultParallelism({ env }: Workspace): number {
  const text = env.PRAVO_PARALLELISM || "10";
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 256) return Number(text);
  throw new PravoError("failure", `PRAVO_PARALLELISM is ${JSON.stringify(text)}`, {
    hint: "Set it to a whole number from 1 to 256.",
  });
}
