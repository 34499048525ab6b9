// One rollback or revert: the editions that it needs, and the answers that its plans need.
import type { Address } from "../../model/address.ts";
import type { Difference } from "../../model/change.ts";
import { unlessRefused } from "../../model/diagnostic.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import type { ProviderSchema } from "../../model/schema.ts";
import { equalValues, isKnown, type ObjectValue, type Value } from "../../model/value.ts";
import type { Requirement } from "../../spec/discover.ts";
import { defaultSettings } from "../../spec/settings.ts";
import type { Node, NodeConfiguration, ProviderInstance, Settings } from "../../spec/specification.ts";
import type { ApplyBegun } from "../../state/events.ts";
import type { Point } from "../../state/history.ts";
import type { OpenedState } from "../../state/open.ts";
import type { ResourceRecord, StoredObject } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import { certain } from "../errors.ts";
import type { Evaluable } from "../operations/operation.ts";
import { writesRecord, type Plan } from "../plan/plan.ts";
import type { FormerObject, Goal, Restoration } from "../plan/restoration.ts";
import type { Run } from "../run.ts";
import type { Workspace } from "../workspace.ts";
import { Composite } from "./composite.ts";
import { Differences } from "./differences.ts";
import { Editions, timelinesOf, type Edition } from "./edition.ts";
import type { InputOptions } from "./inputs.ts";
import { Part } from "./part.ts";
import { hasHashOf } from "./rehearsal.ts";
import { Scope } from "./scope.ts";

/** One evaluation, of the past as it is seen from the log's head at that moment. */
interface Round {
  readonly composite: Composite;
  readonly comparison: Differences;
  readonly formerObjects: ReadonlyMap<Address, FormerObject>;
}

export class Rollback implements Restoration, Evaluable {
  readonly goal: Goal;
  readonly #workspace: Workspace;
  readonly #store: OpenedState;
  readonly #editions: Editions;
  #scope: Scope | undefined;
  #restored: readonly Edition[] = [];
  #latest: Edition | undefined;
  #round: Round | undefined;
  /** The providers as a reverted transaction left them. */
  #providersAfter: State["providers"] | undefined;

  constructor(workspace: Workspace, store: OpenedState, goal: Goal, options: InputOptions) {
    this.goal = goal;
    this.#workspace = workspace;
    this.#store = store;
    this.#editions = new Editions(workspace, store, options);
  }

  /** Reads the log up to its head. */
  async survey(): Promise<Scope> {
    const store = this.#store;
    const past = await store.timelines(this.goal.point);
    const former = this.#scope?.former ?? (await store.stateAt(past.point));
    return (this.#scope = new Scope(this.goal, { past, former, now: await store.stateAt(past.head) }));
  }

  /** Loads what the last survey needs. */
  async load(): Promise<void> {
    const scope = this.#current;
    const { past, now, whole } = scope;
    const applies = new Set([...scope.wanted.values()].map(({ apply }) => apply));
    const ofOutputs = [...past.outputs].flatMap(([name, apply]) => (scope.coversOutput(name) ? [apply] : []));
    const needed = whole === undefined ? [...new Set([...applies, ...ofOutputs])] : [whole];
    const moves = await this.#store.moves();
    const restored: Edition[] = [];
    for (const apply of needed.filter((each) => each !== undefined).sort((a, b) => b - a)) {
      const loading = this.#editions.load(apply, (then) =>
        relevantTo(apply, timelinesOf(then, scope, moves), scope),
      );
      // An output whose sources are lost goes back to its recorded value.
      const edition = await (apply === whole || applies.has(apply) ? loading : unlessRefused(loading));
      if (edition) restored.push(edition);
    }
    this.#restored = restored;
    const needsLatest =
      scope.isPartial || [...now.providers.values()].some(({ omitted }) => omitted.length > 0);
    const { latest } = past;
    if (needsLatest && latest !== undefined)
      this.#latest ??= await unlessRefused(this.#editions.load(latest));
    if (this.goal.kind === "revert")
      this.#providersAfter ??= (await this.#store.stateAt(this.goal.end)).providers;
  }

  /** Newest first. */
  get editions(): readonly Edition[] {
    return this.#restored;
  }

  async requirements(): Promise<readonly Requirement[]> {
    const all = (await Promise.all(this.#all.map(({ loaded }) => loaded.requirements()))).flat();
    return all.filter(({ source }, index) => all.findIndex((each) => each.source === source) === index);
  }

  async settings(): Promise<Settings> {
    return this.#all[0]?.loaded.settings() ?? defaultSettings(this.#workspace.root);
  }

  async environment(): Promise<string | undefined> {
    return this.#all[0]?.loaded.environment();
  }

  async specify(schemas: ReadonlyMap<ProviderSource, ProviderSchema>): Promise<Composite> {
    const scope = await this.survey();
    await this.load();
    const [moves, values] = [await this.#store.moves(), new Map<Address, MarkedValue<ObjectValue>>()];
    const parts = new Map<Edition | undefined, Part>();
    for (const edition of this.#all) {
      const make = async (): Promise<Part> => {
        const timelines = timelinesOf(edition.state, scope, moves);
        const part = new Part(edition, await edition.loaded.specify(schemas), { scope, values, timelines });
        part.answer(() => part.specification.survey());
        return part;
      };
      // The latest sources only add to the rest, so a rollback does without them where they no longer evaluate.
      const part = await (this.#restored.includes(edition) ? make() : unlessRefused(make()));
      if (part) parts.set(edition, part);
    }
    const restored = this.#restored.flatMap((edition) => parts.get(edition) ?? []);
    const staysLatest = (provider: ProviderInstance): boolean => this.#staysLatest(provider);
    const composite = new Composite(
      scope,
      { restored, latest: parts.get(this.#latest), staysLatest },
      schemas,
      values,
    );
    this.#round = {
      composite,
      comparison: new Differences(composite, scope),
      formerObjects: await this.#formerObjects(),
    };
    return composite;
  }

  get isWhole(): boolean {
    return this.#current.whole !== undefined;
  }

  get scope(): readonly Address[] | undefined {
    return this.#current.isPartial ? this.#current.addresses() : undefined;
  }

  /** What remote outputs gave, by the composite's addresses. */
  readonly recordedInputs = {
    get: (address: Address): Value | undefined => {
      const member = this.#evaluated.composite.member(address);
      return member?.part.edition.sources.inputs.get(member.inner.address);
    },
  };

  recordOf({ address, mode }: Node, records: State["records"]): ResourceRecord | undefined {
    if (mode !== "managed") return this.isWhole ? records.get(address) : undefined;
    const timeline = this.#current.wanted.get(address) ?? this.#current.atNow(address);
    const isOwn = timeline?.object !== "imported" && !this.#evaluated.formerObjects.has(address);
    return isOwn ? records.get(timeline?.now ?? address) : undefined;
  }

  fateOf({ address, mode, seq }: ResourceRecord): "destroy" | "forget" | "keep" {
    const scope = this.#current;
    if (mode === "data")
      return scope.isPartial || (!this.isWhole && scope.former.records.has(address)) ? "keep" : "forget";
    const timeline = scope.atNow(address);
    if (!timeline || seq > scope.past.head || !scope.covers(timeline) || timeline.object === "original")
      return "keep";
    if (timeline.object === "imported") return "forget";
    const isSucceeded = this.#evaluated.composite.node(scope.addressOf(timeline) ?? address) !== undefined;
    return timeline.former === undefined || this.isWhole || isSucceeded ? "destroy" : "keep";
  }

  destroysDeposed(address: Address, key: string): boolean {
    const scope = this.#current;
    const timeline = scope.atNow(address);
    return scope.past.newDeposed.has(key) && (timeline ? scope.covers(timeline) : !scope.isPartial);
  }

  keepsOutput(name: Address): boolean {
    return !this.#current.coversOutput(name) && !this.#evaluated.composite.readsRemoved(name);
  }

  isOriginal({ address }: Node): boolean {
    const object = (this.#current.wanted.get(address) ?? this.#current.atNow(address))?.object;
    const former = this.#evaluated.formerObjects.has(address);
    return (
      object === "original" || (former && this.#current.wanted.get(address)?.forgotten?.isOriginal !== false)
    );
  }

  formerObject({ address }: Node): FormerObject | undefined {
    return this.#evaluated.formerObjects.get(address);
  }

  /** The record that shows how a node was. */
  formerRecord({ address }: Node): ResourceRecord | undefined {
    const member = this.#evaluated.composite.member(address);
    return member?.part.formerRecord(member.inner);
  }

  recordedResult(run: Run, node: Node, configuration: NodeConfiguration): StoredObject | undefined {
    const record = this.formerRecord(node);
    if (record?.mode !== "data" || record.object.purged || !isKnown(configuration.value)) return undefined;
    const { composite, comparison } = this.#evaluated;
    const member = certain(composite.member(node.address), node.address);
    return hasHashOf(run, node, configuration, record) && !comparison.looksAtNew(member)
      ? record.object
      : undefined;
  }

  differences(
    run: Run,
    node: Node,
    configuration: NodeConfiguration,
    isChanging: boolean,
  ): readonly Difference[] {
    return this.#evaluated.comparison.of(run, node, configuration, isChanging);
  }

  omissions(deferred: (address: Address) => boolean): readonly Difference[] {
    const scope = this.#current;
    const undeclared = [...scope.wanted].filter(
      ([address, { object }]) =>
        !this.#evaluated.composite.node(address) &&
        !deferred(address) &&
        (!this.isWhole || object === "original"),
    );
    const reason = "it is left as it is: with today's values its sources no longer declare it";
    return [...scope.unrestorable, ...undeclared.map(([address]) => ({ address, reason, left: true }))];
  }

  /** The resources outside the scope that `node` needs and that are gone, or have changed in what it reads of them. */
  inputsInNeed(run: Run, node: Node): { readonly former: Address; readonly isGone: boolean }[] {
    const { composite, comparison } = this.#evaluated;
    const scope = this.#current;
    const member = certain(composite.member(node.address), node.address);
    const { part, inner } = member;
    const former = part.formerRecord(inner);
    const isAsItWas = former !== undefined && hasHashOf(run, node, composite.configuration(node), former);
    const references = part.specification.expressions(inner).flatMap((each) => each.references ?? []);
    return part.resourcesBehind(part.specification.configuration(inner).edges).flatMap(({ address }) => {
      const timeline = part.timelines.get(address);
      if (timeline?.former === undefined || scope.covers(timeline) || timeline.changes.length === 0)
        return [];
      if (timeline.now === undefined)
        return timeline.forgotten ? [] : { former: timeline.former, isGone: true };
      const hashes = [scope.former.records.get(timeline.former), scope.now.records.get(timeline.now)].map(
        (each) => each?.configHash,
      );
      const matters = references.some(
        (each) => each.address === address && comparison.hasChanged(member, each),
      );
      return !isAsItWas && matters && (hashes[0] === undefined || hashes[0] !== hashes[1])
        ? { former: timeline.former, isGone: false }
        : [];
    });
  }

  /** Which apply each record and output that a plan writes is restored from. Undefined where its own sources say all. */
  restoredBy({ nodes, report }: Plan): ApplyBegun["restored"] {
    if (this.isWhole && !report.differences) return undefined;
    const { composite } = this.#evaluated;
    const written = [
      ...nodes.filter(writesRecord).map(({ address }) => [address, composite.member(address)?.part] as const),
      ...report.outputs
        .filter(({ after }) => after)
        .map(({ name }) => [name, composite.partOfOutput(name)] as const),
    ];
    return this.#all.map(({ apply }) => ({
      apply,
      addresses: written.filter(([, part]) => part?.edition.apply === apply).map(([address]) => address),
    }));
  }

  /** A part of the estate goes back through today's providers, unless it is their own change that is reverted. */
  #staysLatest({ key }: ProviderInstance): boolean {
    const [after, now] = [this.#providersAfter?.get(key), this.#current.now.providers.get(key)];
    return this.#current.isPartial && !(after && now && equalValues(after.configuration, now.configuration));
  }

  async #formerObjects(): Promise<Map<Address, FormerObject>> {
    const scope = this.#current;
    const found = new Map<Address, FormerObject>();
    for (const [address, { former: then, now, object, forgotten, deposedAs }] of scope.wanted) {
      const { type } = certain(scope.former.records.get(then), then);
      const waiting = scope.now.deposed.get(address)?.find(({ key }) => key === deposedAs);
      const given = forgotten && (await this.#store.stateAt(forgotten.point)).records.get(forgotten.address);
      const former = waiting ? { ...waiting.binding, object: waiting.object } : given;
      const isInTheWay = now !== undefined && now !== address && object !== "imported";
      const isWorthIt = object !== "original" && (object !== "new" || waiting || forgotten?.isOriginal);
      if (former?.type === type && !former.object.purged && isWorthIt && !isInTheWay)
        found.set(address, { object: former.object, deposed: waiting?.key });
    }
    return found;
  }

  get #all(): Edition[] {
    return [...new Set([...this.#restored, ...(this.#latest ? [this.#latest] : [])])];
  }

  get #current(): Scope {
    return certain(this.#scope, "the survey of the log");
  }

  get #evaluated(): Round {
    return certain(this.#round, "the evaluation of the past");
  }
}

/** The places of an edition that go back to it: anything but a resource or output that has another source. */
function relevantTo(
  apply: Point,
  timelines: Part["timelines"],
  scope: Scope,
): (address: Address, then: State) => boolean {
  return (address, { outputs, providers }) => {
    const timeline = timelines.get(address);
    if (scope.whole === apply) return true;
    if (timeline) return timeline.apply === apply && scope.covers(timeline);
    if (outputs.has(address)) return scope.past.outputs.get(address) === apply && scope.coversOutput(address);
    return !scope.isPartial && [...providers.values()].some((provider) => provider.address === address);
  };
}
