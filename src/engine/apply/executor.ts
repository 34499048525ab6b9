import type { Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import type { MarkedValue } from "../../model/path.ts";
import { equalValues, isKnown, type ObjectValue } from "../../model/value.ts";
import type { Node, NodeConfiguration, ProviderInstance } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import type { Fact } from "../../state/events.ts";
import type { Binding, ProviderRecord, ResourceRecord, StoredObject } from "../../state/record.ts";
import type { Transaction } from "../../state/store.ts";
import { configHash, sameBinding, sameObject } from "../binding.ts";
import { certain } from "../errors.ts";
import { checkResult, compute, openEphemeral, readDataSource, rememberSecrets } from "../evaluation.ts";
import { ProjectFiles } from "../files/project.ts";
import { Rewrites } from "../files/rewrites.ts";
import { Withdrawal } from "../graph/scheduler.ts";
import { nullUnknowns } from "../lifecycle/normalize.ts";
import type { ApprovalOptions } from "../options.ts";
import { destroysOld, type PlannedNode, type Removal } from "../plan/plan.ts";
import type { Restoration } from "../plan/restoration.ts";
import type { StepKind, StepProgress } from "../progress.ts";
import type { Leases } from "../providers/leases.ts";
import { idOf, marked, readObject, upgradeObject } from "../providers/objects.ts";
import { proposeChange } from "../providers/proposal.ts";
import { place } from "../providers/session.ts";
import { mayServe, providerFacts, recordedSetup, type ProviderSetup } from "../providers/setup.ts";
import { blockOf, instanceServing, setupOf, shownId, subjectOf, type Run } from "../run.ts";
import { Pace } from "./pace.ts";
import { changeObject, confirmReplacement, destroyObject, replan, stillUnknown, type Step } from "./steps.ts";
import { Survivors } from "./survivors.ts";

export interface Tally {
  added: number;
  changed: number;
  destroyed: number;
}

export interface Execution extends Pick<ApprovalOptions, "recheck" | "rechecksEarly" | "reviewResult"> {
  readonly run: Run;
  readonly transaction: Transaction;
  readonly leases: Leases;
  readonly tally: Tally;
  readonly restoration?: Restoration | undefined;
}

interface Leftover {
  readonly binding: Binding;
  readonly object: StoredObject;
  /** The struct to destroy it through, if that may still serve it. */
  readonly instance: ProviderInstance | undefined;
  /** A declared node has its address, and is meant to outlive it. */
  readonly succeeded: boolean;
}

/** Carries out single steps. Their order is not its concern. */
export class Executor {
  readonly pace: Pace;
  readonly survivors: Survivors;
  readonly rewrites: Rewrites;
  readonly #execution: Execution;
  readonly #files: ProjectFiles;
  /** The records as the apply found them. */
  readonly #predecessors = new Map<Address, ResourceRecord>();
  readonly #startTimes = new Map<string, number>();
  readonly #recordedProviders = new Map<string, Promise<void>>();

  constructor(execution: Execution, nodes: readonly PlannedNode[]) {
    this.#execution = execution;
    this.pace = new Pace(execution.run.parallelism);
    this.survivors = new Survivors(execution);
    this.rewrites = new Rewrites(execution.run.directory);
    this.#files = new ProjectFiles(execution.run);
    for (const { address, binding } of nodes) {
      const record = execution.transaction.state.records.get(address);
      if (record && record.type === binding?.type && record.mode === binding.mode)
        this.#predecessors.set(address, record);
    }
  }

  /** The key that a replacement made first gives to the object that it succeeds. */
  deposedKey({ address, work, binding }: PlannedNode): string | undefined {
    if (!destroysOld({ work, binding }) || !binding?.createBeforeDestroy) return undefined;
    return `${this.#execution.transaction.id.slice(-6)}r${this.#predecessors.get(address)?.revision}`;
  }

  /** Does a declared node's work, and supplies its value to its readers. */
  async settle(node: Node, planned: PlannedNode, configuration: NodeConfiguration): Promise<void> {
    const { run, leases } = this.#execution;
    if (!isKnown(configuration.value))
      throw stillUnknown(place(node, nullUnknowns(configuration.value).paths[0]));
    const evaluation = { run, node, configuration, subject: subjectOf(run, node) };
    if (!node.provider || node.mode === "call")
      return run.specification.supply(node, await this.pace.inTurn(() => compute(evaluation)));
    const setup = this.#setup(node.provider);
    if (setup.digest === undefined) throw stillUnknown(`the configuration of provider ${setup.key}`);
    if (node.mode === "ephemeral")
      return run.specification.supply(
        node,
        await this.pace.inTurn(() => openEphemeral(evaluation, setup, leases)),
      );

    if (!planned.binding) {
      // A data source that a rollback reads and does not record.
      return run.specification.supply(
        node,
        markedOf(await this.pace.inTurn(() => readDataSource(evaluation, setup))),
      );
    }
    await this.#recordProvider(setup.record);
    const hash = configHash(run, node, configuration);
    const binding = {
      ...planned.binding,
      configHash: hash,
      providerConfig: setup.digest,
    };
    let value: MarkedValue<ObjectValue>;
    if (planned.work === "record") value = await this.record({ ...planned, binding });
    else if (node.mode === "data") {
      const result = await this.pace.inTurn(() => readDataSource(evaluation, setup));
      const files = this.#files.digestsAfterCall(configuration.value);
      value = await this.#store(node.address, { ...binding, files }, result);
    } else value = await this.#change(node, { ...planned, binding }, configuration, setup);
    checkResult(run, node, value);
    if (planned.work !== "record") this.#execution.reviewResult?.({ address: node.address, after: value });
    run.specification.supply(node, value);
  }

  /** Brings a record up to date with no call. */
  async record({
    address,
    binding,
    object,
    value,
    remarked,
  }: PlannedNode): Promise<MarkedValue<ObjectValue>> {
    const base = object ?? certain(this.#predecessors.get(address), `the record of ${address}`).object;
    const sensitive = value?.sensitive ?? base.sensitive;
    const stored = await this.#store(address, certain(binding, `the binding of ${address}`), {
      ...base,
      sensitive,
    });
    if (remarked) this.#execution.tally.changed++;
    return stored;
  }

  /** Keeps the recorded configuration of a provider current, also when none of its resources changes. */
  recordProviderOf(node: Node): Promise<void> {
    const instance = instanceServing(node);
    return this.#recordedProviders.get(instance.key) ?? this.#recordProvider(this.#setup(instance).record);
  }

  async #store(address: Address, binding: Binding, object: StoredObject): Promise<MarkedValue<ObjectValue>> {
    const { transaction } = this.#execution;
    const record = transaction.state.records.get(address);
    if (binding.mode === "data" && !(record && equalValues(record.object.attributes, object.attributes))) {
      const version = {
        revision: (record?.revision ?? 0) + 1,
        generation: record?.generation ?? transaction.id,
      };
      await transaction.record({
        type: "ObjectRecorded",
        address,
        action: "read",
        ...version,
        binding,
        object,
      });
    } else if (record) {
      const unchanged = sameObject(record.object, object);
      const update: Fact = {
        type: "BindingUpdated",
        address,
        binding,
        object: unchanged ? undefined : object,
      };
      if (binding.mode === "managed" || !unchanged || !sameBinding(record, binding))
        await transaction.record(update);
    }
    return markedOf(object);
  }

  async #change(
    node: Node,
    planned: PlannedNode & { readonly binding: Binding },
    configuration: NodeConfiguration,
    setup: ProviderSetup,
  ): Promise<MarkedValue<ObjectValue>> {
    const { run, tally, recheck } = this.#execution;
    const { address, work, binding } = planned;
    const kind = work === "update" || work === "replace" ? work : "create";
    const predecessor = this.#predecessors.get(address);
    const deposeAs = this.deposedKey(planned);
    const id = kind === "update" && planned.object ? idOf(planned.object) : undefined;
    rememberSecrets(run, node, configuration);
    return this.#reporting(kind, address, address, async () => {
      const start = { kind, address, id, part: kind === "replace" ? "create" : undefined } as const;
      const step = {
        node,
        planned,
        configuration,
        binding,
        files: this.#files,
        predecessor,
        deposeAs,
        ...(await this.#step(node, setup, address, start)),
      };
      const proposal = await replan(step);
      if (proposal.action === "no-op") {
        run.report({
          kind,
          phase: "skip",
          address,
          message: "nothing to change, now that its inputs are known",
        });
        return this.record({ ...planned, value: proposal.value });
      }
      await recheck?.({ address, after: proposal.value });
      this.survivors.noteChange(address, node.type);
      const object = await changeObject(step, proposal);
      this.rewrites.add(address, object.attributes);
      tally[kind === "update" ? "changed" : "added"]++;
      if (deposeAs === undefined) this.#finished(kind, address, address, idOf(object));
      return markedOf(object);
    });
  }

  /** Shows `recheck` the new object of a replacement, as far as it is known by now. */
  async recheckEarly(node: Node, plannedPrivate: string | undefined): Promise<void> {
    const { run, recheck } = this.#execution;
    const configuration = run.specification.configuration(node);
    rememberSecrets(run, node, configuration);
    const session = await run.pool.configured(this.#setup(instanceServing(node)));
    // The step itself plans again, and reports the warnings then.
    const subject = subjectOf(run, node, new Set());
    const request = { prior: null, configuration: configuration.value, ignored: [], plannedPrivate };
    const { planned } = await this.pace.inTurn(() => proposeChange(session, subject, request));
    const after = marked(blockOf(run, node), planned.attributes, configuration);
    await recheck?.({ address: node.address, after });
  }

  /** Destroys the old object of a replacement, before or after the new one is made. */
  async destroyReplaced(node: Node, planned: PlannedNode): Promise<void> {
    const { transaction, tally } = this.#execution;
    const { address } = planned;
    const prior = certain(planned.object, `the object of ${address}`);
    const deposed = this.deposedKey(planned);
    await this.#reporting("replace", address, address, async () => {
      const start = {
        kind: "replace",
        address,
        id: idOf(prior),
        part: deposed ? "destroy-previous" : "destroy",
      } as const;
      const step = await this.#step(node, this.#setup(instanceServing(node)), address, start);
      await destroyObject(step, prior, { deposed, replacing: !deposed });
      const binding = certain(planned.binding, `the binding of ${address}`);
      this.#destroyed(address, binding, prior);
      tally.destroyed++;
      if (!deposed) return;
      const successor = certain(transaction.state.records.get(address), `the record of ${address}`);
      await confirmReplacement(step, successor, successor.object);
      this.#finished("replace", address, address, idOf(successor.object));
    });
  }

  /** Ends a replacement whose old object a later round destroys. */
  leaveDeposed(address: Address): void {
    const record = this.#execution.transaction.state.records.get(address);
    if (record && record !== this.#predecessors.get(address))
      this.#finished("replace", address, address, idOf(record.object));
  }

  /** Destroys an object that no declared node stands for. */
  async remove({ address, deposed }: Removal, leftover: Leftover): Promise<void> {
    const { binding, object: stored, instance, succeeded } = leftover;
    const { run, transaction, tally } = this.#execution;
    const declared = instance && this.#setup(instance);
    const { state } = transaction;
    const setup =
      declared && mayServe(declared, binding, state)
        ? declared
        : recordedSetup(binding, address, state, run.hash);
    const name = `${address} ${deposed}`;
    run.pool.secrets.remember(markedOf(stored));
    await this.#reporting("destroy", address, name, async () => {
      const step = await this.#step({ address, type: binding.type }, setup, name, {
        kind: "destroy",
        address,
        id: idOf(stored),
      });
      const { session, subject } = step;
      const upgrade = (object: StoredObject): Promise<StoredObject> =>
        this.pace.inTurn(() => upgradeObject(session, subject, object));
      const upgraded = await upgrade(stored);
      const prior =
        deposed === undefined
          ? upgraded
          : await this.pace.inTurn(() => readObject(session, subject, upgraded));
      if (prior) await destroyObject(step, prior, { deposed, replacing: false });
      else await transaction.record({ type: "ObjectDestroyed", address, deposed });
      if (prior) this.#destroyed(address, binding, prior);
      tally.destroyed++;
      const successor = deposed !== undefined && prior && succeeded ? state.records.get(address) : undefined;
      if (
        successor?.type === binding.type &&
        successor.providerKey === binding.providerKey &&
        !successor.gone
      ) {
        await confirmReplacement(step, successor, await upgrade(successor.object));
      }
      this.#finished("destroy", address, name);
    });
  }

  #destroyed(address: Address, binding: Binding, { attributes }: StoredObject): void {
    this.survivors.noteDestroy(address, { binding, before: attributes });
    this.rewrites.add(address, attributes);
  }

  #setup(instance: ProviderInstance): ProviderSetup {
    const { run } = this.#execution;
    return setupOf(run, instance, run.specification.providerConfiguration(instance));
  }

  #recordProvider(provider: ProviderRecord): Promise<void> {
    const { run, transaction } = this.#execution;
    return remembered(this.#recordedProviders, provider.key, async () => {
      const facts = providerFacts(provider, transaction.state, run.hash);
      if (facts.length > 0) await transaction.record(...facts);
    });
  }

  async #step(
    node: { readonly address: Address; readonly type: string },
    setup: ProviderSetup,
    name: string,
    start: Omit<StepProgress, "phase">,
  ): Promise<Step> {
    const { run, transaction } = this.#execution;
    const announce = (): void => {
      if (!this.#startTimes.has(name)) this.#startTimes.set(name, run.now());
      run.report({ phase: "start", ...start, id: shownId(run, start.id) });
    };
    return {
      run,
      transaction,
      session: await run.pool.configured(setup),
      subject: subjectOf(run, node),
      pace: this.pace,
      announce,
    };
  }

  async #reporting<Result>(
    kind: StepKind,
    address: Address,
    name: string,
    work: () => Promise<Result>,
  ): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      this.pace.hasFailed = true;
      if (!(error instanceof Withdrawal))
        this.#execution.run.report({ kind, phase: "error", address, elapsedMs: this.#elapsed(name) });
      throw error;
    }
  }

  #finished(kind: StepKind, address: Address, name: string, id?: string): void {
    const { run } = this.#execution;
    run.report({ kind, phase: "done", address, id: shownId(run, id), elapsedMs: this.#elapsed(name) });
  }

  #elapsed(name: string): number {
    const now = this.#execution.run.now();
    return now - (this.#startTimes.get(name) ?? now);
  }
}
