import { isWithin } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { Edge } from "../../model/node.ts";
import { MASK, type Path } from "../../model/path.ts";
import { shellWord } from "../../model/text.ts";
import { canonicalText } from "../../model/value.ts";
import { markedOf } from "../../state/codec.ts";
import type { Binding, ResourceRecord, StoredObject } from "../../state/record.ts";
import { declaredBinding } from "../binding.ts";
import { certain } from "../errors.ts";
import { pendingValue, rememberSecrets } from "../evaluation.ts";
import { hasUntypedUnknown, isTimeBound } from "../lifecycle/attributes.ts";
import { moveObject } from "../providers/move.ts";
import { idOf, importObject, marked, readObject, upgradeObject } from "../providers/objects.ts";
import { Deferral, proposeChange, type Proposal, type ProposalRequest } from "../providers/proposal.ts";
import { secretPaths } from "../providers/secrets.ts";
import { isSameInstance, type ProviderSetup } from "../providers/setup.ts";
import { blockOf, instanceServing, schemaOf, subjectOf } from "../run.ts";
import { shownImportId } from "./import-id.ts";
import { areSameFiles, fileCause, fileDifferences } from "./named-files.ts";
import type { ConfiguredVisit, Decision } from "./outcome.ts";
import type { Pass } from "./pass.ts";
import { causesToReach, isDue, REASONS, shouldRead } from "./reach.ts";
import type { FormerObject } from "./restoration.ts";

/** Decides what becomes of a managed resource. A node that is skipped unread is decided at once. */
export function planResource(pass: Pass, visit: ConfiguredVisit): Decision | Promise<Decision> {
  return new ResourcePlan(pass, visit).decide();
}

class ResourcePlan {
  readonly #pass: Pass;
  readonly #visit: ConfiguredVisit;
  readonly #setup: ProviderSetup;
  readonly #binding: Binding;
  #changedFiles: string[] | undefined;

  constructor(pass: Pass, visit: ConfiguredVisit) {
    const { node, configuration, dependencies, record } = visit;
    this.#pass = pass;
    this.#visit = visit;
    this.#setup = certain(visit.setup, `the provider of ${node.address}`);
    // An old specification says nothing of today's wishes, so a rollback cannot lift a protection.
    const written = configuration.lifecycle.preventDestroy;
    const inherited =
      record?.protected === true && (written === undefined || pass.request.rollback !== undefined);
    const { destroy } = configuration.lifecycle;
    const staysRetained =
      record?.retained === true && (destroy === undefined || pass.request.rollback !== undefined);
    const retained = destroy === false || staysRetained;
    const context = { setup: this.#setup, dependencies, protected: written === true || inherited, retained };
    this.#binding = declaredBinding(pass.run, node, configuration, context);
  }

  decide(): Decision | Promise<Decision> {
    const { run, request, state, refresher } = this.#pass;
    const { node, record, configuration, age, secretParts, warnings } = this.#visit;
    // Reading through a provider that lacks part of its configuration could find the wrong account empty.
    if (this.#setup.digest === undefined && (record || this.#former || this.#importId !== undefined))
      return this.#awaitProvider();
    if (request.importing?.address === node.address && (!record || record.gone)) return this.#import();
    if (!record && request.goal === "refresh") return this.#absent();
    if (!record) return this.#reach([REASONS.new]);

    if (record.type !== node.type) return this.#reach([`it moves from the type ${record.type}`]);
    this.#checkSource(record);
    const unchanged = record.configHash !== undefined && record.configHash === this.#binding.configHash;
    const fileCauses = request.goal === "apply" ? this.#fileCauses(record) : undefined;
    if (unchanged && !fileCauses && record.txn === request.earlier?.txn) return this.#skip(record);
    const inDoubt = state.doubts.get(record.address)?.some((doubt) => doubt.deposed === undefined) === true;
    const causes = this.#causes(record, inDoubt);
    if (fileCauses) causes.push(...fileCauses);
    const read =
      request.reads?.has(record.address) ||
      shouldRead(record, {
        mode: this.#settledEarlier && request.refresh !== "false" ? "age" : request.refresh,
        due: isDue(record, age, run.now()),
        involved: causes.length > 0 || configuration.lifecycle.refresh !== undefined,
        suspect:
          inDoubt || fileCauses !== undefined || record.providerConfig !== this.#binding.providerConfig,
      });
    const proceed = (): Decision | Promise<Decision> => {
      if (request.goal === "refresh") return this.#accept(record, inDoubt);
      if (causes.length > 0 || refresher.found(record)?.drifted) return this.#reach(causes);
      // A provider's plan can turn on more than its configuration, such as default tags in its environment.
      return read ? this.#reach([REASONS.read]) : this.#skip(record);
    };
    if (!read || refresher.found(record)) return proceed();
    return refresher.read(record, this.#setup, subjectOf(run, node, warnings), secretParts).then(proceed);
  }

  get #importId(): string | undefined {
    const { node, record, configuration } = this.#visit;
    const { goal, rollback, importing } = this.#pass.request;
    if (importing?.address === node.address) return importing.id;
    return record || rollback || goal !== "apply" ? undefined : configuration.importId;
  }

  get #former(): FormerObject | undefined {
    return this.#pass.request.rollback?.formerObject(this.#visit.node);
  }

  get #settledEarlier(): boolean {
    return this.#pass.request.earlier?.settled.has(this.#visit.node.address) === true;
  }

  get #replaceRequested(): boolean {
    return this.#pass.request.replace.some((address) => isWithin(this.#visit.node.address, address));
  }

  #checkSource(record: ResourceRecord): void {
    const { source, formerSource, address } = instanceServing(this.#visit.node);
    if (record.provider === source || record.provider === formerSource) return;
    const message = `${this.#visit.node.address} was applied with ${record.provider}, and is now declared with ${source}`;
    throw new PravoError("failure", message, {
      hint: `If that is the same provider under a new address, add $from: ${JSON.stringify(record.provider)} to ${address}.`,
    });
  }

  #causes(record: ResourceRecord, inDoubt: boolean): string[] {
    const { run, request, state } = this.#pass;
    const { node } = this.#visit;
    const causes = causesToReach(record, {
      binding: this.#binding,
      schemaVersion: schemaOf(run, node).version,
      sameInstance: isSameInstance(record, instanceServing(node), state),
      unknownInputs: () => this.#pending(),
      inDoubt,
    });
    if (request.full && !this.#settledEarlier) causes.push(REASONS.full);
    if (this.#replaceRequested) causes.push(REASONS.requested);
    const triggers = this.#triggers();
    if (triggers.length > 0) causes.push(`replacement triggered by a change to ${triggers.join(", ")}`);
    return causes;
  }

  /** Undefined if the files that it names are as the last apply left them. */
  #fileCauses(record: ResourceRecord): string[] | undefined {
    const { run, files } = this.#pass;
    const { node, configuration } = this.#visit;
    const digests = files.digests(configuration.value);
    if (areSameFiles(record.files, digests)) return undefined;
    // Under another configuration the recorded digests may be those of other names.
    if (record.configHash !== undefined && record.configHash !== this.#binding.configHash) return [];
    const sensitive = secretPaths(blockOf(run, node), configuration);
    const differences = fileDifferences({ value: configuration.value, sensitive }, record.files, digests);
    this.#changedFiles = differences.filter(({ kind }) => kind === "changed").map(({ label }) => label);
    return differences.map(fileCause);
  }

  #triggers(): string[] {
    return this.#pass.firedTriggers(this.#visit.configuration.lifecycle.replaceTriggeredBy);
  }

  #skip(record: ResourceRecord): Decision {
    const { node, configuration } = this.#visit;
    const value = marked(blockOf(this.#pass.run, node), record.object.attributes, configuration);
    return {
      work: "none",
      skipped: true,
      value,
      binding: { ...this.#binding, timeBound: record.timeBound, files: record.files },
    };
  }

  /** In a refresh-only plan, what was read is accepted: the mark goes, and the hash stays erased. */
  #accept(record: ResourceRecord, inDoubt: boolean): Decision {
    const reading = this.#pass.refresher.found(record);
    const value = markedOf(reading?.object ?? record.object);
    const accepted = reading?.object && (reading.drifted || record.driftedAt !== undefined) && !inDoubt;
    if (!accepted) return { work: "none", skipped: true, value };
    return { work: "record", skipped: true, value, binding: { ...record, configHash: undefined } };
  }

  async #import(): Promise<Decision> {
    const object = certain((await this.#prior()) ?? undefined, "the imported object");
    return {
      work: "record",
      value: markedOf(object),
      binding: this.#binding,
      object,
      importId: this.#shownImportId(object),
    };
  }

  #absent(): Decision {
    const { node, configuration } = this.#visit;
    return { work: "none", skipped: true, value: pendingValue(this.#pass.run, node, configuration) };
  }

  #awaitProvider(): Decision {
    return { ...this.#absent(), waitsFor: this.#pending() };
  }

  #pending(): Edge[] {
    return this.#visit.edges.filter((edge) => this.#pass.standing(edge).pending);
  }

  async #reach(causes: readonly string[]): Promise<Decision> {
    const { run } = this.#pass;
    const { node, configuration, record } = this.#visit;
    rememberSecrets(run, node, configuration);
    const [prior] = await Promise.all([this.#prior(), this.#pass.readInputs(this.#visit)]);
    const triggered = prior !== null && record !== undefined && this.#triggers().length > 0;
    const force = record?.tainted ? "tainted" : triggered || this.#replaceRequested ? "requested" : undefined;
    const request = {
      prior,
      configuration: configuration.value,
      ignored: this.#binding.ignoreChanges,
      force,
      mayDefer: this.#pending().length > 0,
    } as const;
    const proposal = await this.#propose(request);
    if (!proposal) return this.#awaitProvider();

    const { action, planned, requiresReplace } = proposal;
    if (
      action === "replace" &&
      prior &&
      !this.#replaceRequested &&
      this.#pass.request.rollback?.isOriginal(node)
    )
      return this.#leave(prior, requiresReplace);
    if (action === "replace" && this.#binding.protected) throw protectionError(node.address, "replace");
    const block = blockOf(run, node);
    const timeBound = action === "no-op" && isTimeBound(block, planned.attributes, run.now());
    const files = this.#pass.files.digestsAfterCall(configuration.value);
    // Content counts as applied only once the provider has looked at the object with it in place.
    const reading = this.#pass.refresher.found(record);
    // A later round with no change shows no plan, so it leaves a file that the provider ignores for the next to name.
    const isUnread =
      record?.type === node.type && (!reading || (this.#pass.request.earlier && !reading.drifted));
    return {
      work: action === "no-op" ? "record" : action,
      value: marked(block, planned.attributes, configuration),
      binding: {
        ...this.#binding,
        timeBound: record?.timeBound === true || timeBound,
        files: isUnread ? record.files : files,
      },
      object: prior ?? undefined,
      importId: prior ? this.#shownImportId(prior) : undefined,
      changedFiles: this.#changedFiles,
      causes:
        prior && !record
          ? [this.#former ? REASONS.forgotten : "$import names an object that is not in the state"]
          : causes,
      reinstates: prior && !record ? this.#reinstatement() : undefined,
      requiresReplace,
      plannedPrivate: proposal.plannedPrivate,
      triggered,
    };
  }

  /** A rollback never destroys an object that existed at its point. What is unknown may yet turn out to be as it is. */
  #leave(prior: StoredObject, requiresReplace: readonly Path[]): Decision {
    const { node, record } = this.#visit;
    const { configHash } = this.#binding;
    if (configHash === undefined) return this.#awaitProvider();
    const { address } = node;
    const reason = `it is left as it is, since going back would replace an object that existed then; to replace it, give --replace ${shellWord(address)}`;
    const attributes =
      requiresReplace.length > 0 ? [...new Set(requiresReplace.map(([name]) => `${name}`))] : [undefined];
    const isUnchanged = configHash === record?.configHash && requiresReplace.length === 0;
    const left = isUnchanged
      ? []
      : attributes.map((attribute) => ({ address, attribute, reason, left: true }));
    return { work: "none", skipped: true, value: markedOf(prior), left };
  }

  /** An object that was made since is deposed by the one that is adopted, and destroyed once its readers have moved on. */
  #reinstatement(): Decision["reinstates"] {
    const { state, request } = this.#pass;
    const current = state.records.get(this.#visit.node.address);
    const isDoomed = current && !current.retained && request.rollback?.fateOf(current) === "destroy";
    return (
      this.#former && { deposed: this.#former.deposed, deposeAs: isDoomed ? `back${current.seq}` : undefined }
    );
  }

  /** Null if the object is gone. */
  #readFormer({ object }: FormerObject): Promise<StoredObject | null> {
    const { run, refresher, calls } = this.#pass;
    const { node, configuration, warnings } = this.#visit;
    const subject = subjectOf(run, node, warnings);
    run.pool.secrets.remember(markedOf(object));
    const read = async (): Promise<StoredObject | null> => {
      const session = await run.pool.configured(this.#setup);
      return readObject(
        session,
        subject,
        await upgradeObject(session, subject, object),
        configuration.secretParts,
      );
    };
    return calls.moves.once(
      node.address,
      () => "",
      () => refresher.limit(read),
    );
  }

  #prior(): Promise<StoredObject | null> | null {
    const { run, refresher, calls } = this.#pass;
    const { node, record, configuration, warnings } = this.#visit;
    const subject = subjectOf(run, node, warnings);
    const id = this.#importId;
    if (id === undefined) {
      if (!record) return this.#former ? this.#readFormer(this.#former) : null;
      return record.type === node.type
        ? refresher.current(record, this.#setup, subject)
        : this.#retyped(record);
    }
    this.#checkVacant();
    run.pool.secrets.remember({ value: id, sensitive: [[]] });
    const imported = calls.imports.once(
      node.address,
      () => id,
      async () =>
        refresher.limit(async () => importObject(await run.pool.configured(this.#setup), subject, id)),
    );
    // The provider does not know which of its attributes the specification fills with a secret.
    return imported.then((object) => ({
      ...object,
      sensitive: marked(blockOf(run, node), object.attributes, configuration).sensitive,
    }));
  }

  #shownImportId(object: StoredObject): string | undefined {
    const id = this.#former && !this.#visit.record ? (idOf(object) ?? MASK) : this.#importId;
    return id === undefined ? undefined : shownImportId(id, object);
  }

  /** The object of a record that moves here from another type, as its new provider reads it. */
  #retyped(record: ResourceRecord): Promise<StoredObject | null> {
    const { run, request, refresher, calls } = this.#pass;
    const { node, configuration, warnings } = this.#visit;
    const subject = subjectOf(run, node, warnings);
    run.pool.secrets.remember(markedOf(record.object));
    const move = async (): Promise<StoredObject | null> => {
      const session = await run.pool.configured(this.#setup);
      const moved = await moveObject(session, subject, record);
      return request.refresh === "false"
        ? moved
        : readObject(session, subject, moved, configuration.secretParts);
    };
    return calls.moves.once(
      node.address,
      () => record.address,
      () => refresher.limit(move),
    );
  }

  /** A record of another type would be destroyed, and it may well stand for the object that is imported. */
  #checkVacant(): void {
    const { address, type } = this.#visit.node;
    const other = this.#pass.state.records.get(address);
    if (other?.mode !== "managed" || other.gone) return;
    throw new PravoError("failure", `cannot import a ${type} to ${address}: it records a ${other.type}`, {
      hint: `To keep that object, first run "pravo state rm ${shellWord(address)}"; to destroy it, "pravo destroy --target ${shellWord(address)}".`,
    });
  }

  /** Undefined if the provider cannot plan until something that the node reads is applied. */
  async #propose(request: ProposalRequest): Promise<Proposal | undefined> {
    const { run, refresher, calls } = this.#pass;
    const { node, warnings } = this.#visit;
    const { prior, configuration, force, mayDefer = false } = request;
    const inputs = (): string =>
      canonicalText([configuration, prior?.attributes ?? null, force ?? null, mayDefer]);
    try {
      return await calls.proposals.once(node.address, inputs, () =>
        refresher.limit(async () =>
          proposeChange(await run.pool.configured(this.#setup), subjectOf(run, node, warnings), request),
        ),
      );
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      if (error instanceof Deferral) run.pool.noteDeferral(this.#setup);
      else if (this.#setup.digest !== undefined && !hasUntypedUnknown(blockOf(run, node), configuration))
        throw error;
      return undefined;
    }
  }
}

export function protectionError(address: string, verb: "destroy" | "replace"): PravoError {
  return new PravoError(
    "failure",
    `${address} is protected by $lifecycle.prevent_destroy, and the plan would ${verb} it`,
    {
      hint: `To lift the protection, declare ${address} with $lifecycle: prevent_destroy: false and apply that.`,
    },
  );
}
