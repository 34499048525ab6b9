// Says where each change of a plan comes from, by the past of the addresses that it changes.
import type { Address } from "../../model/address.ts";
import { hasOrigin, type Change, type Origin } from "../../model/change.ts";
import { remembered } from "../../model/memo.ts";
import { edgesCovering, type Edge } from "../../model/node.ts";
import type { Point } from "../../state/history.ts";
import { undoneOf, type Author, type Version } from "../../state/versions.ts";
import { Hindsight, type Circumstances } from "./hindsight.ts";
import { Moves } from "./moves.ts";
import type { Plan, PlannedNode } from "./plan.ts";
import { appliedHashes, arrivalOf, removedUnapplied, rolledBack, supersederOf, wentBack } from "./undoing.ts";

/** Of the origins of a node's inputs, it takes the first in this order. */
const PRECEDENCE: readonly Origin["kind"][] = ["edit", "undo", "drift", "other"];

export interface Context extends Circumstances {
  /** Whether the working files look as if they had never had this apply's work. */
  readonly isBehind: (author: Author) => Promise<boolean>;
}

export async function withOrigins(plan: Plan, context: Context): Promise<Plan> {
  const { report } = plan;
  const fixed: Origin | undefined = plan.goesBack
    ? { kind: "rollback" }
    : report.goal === "apply"
      ? undefined
      : { kind: "other" };
  const traced = fixed ? undefined : await new Tracer(plan, context).trace();
  const changes = report.changes.map((change) =>
    hasOrigin(change) ? { ...change, origin: fixed ?? traced?.get(change) } : change,
  );
  return { ...plan, report: { ...report, changes } };
}

function isRemoval({ action }: Change): boolean {
  return action === "delete" || action === "forget";
}

class Tracer {
  readonly #plan: Plan;
  readonly #context: Context;
  readonly #hindsight: Hindsight;
  readonly #agreements = new Map<Point, Promise<boolean>>();
  readonly #staleness = new Map<Author, Promise<boolean>>();
  /** The former addresses under which the log knows some of the declared nodes. */
  readonly #threads = new Map<Address, Address>();
  #versions: ReadonlyMap<Address, readonly Version[]> = new Map();

  constructor(plan: Plan, context: Context) {
    this.#plan = plan;
    this.#context = context;
    this.#hindsight = new Hindsight(plan, context, (address) => this.#threadOf(address));
  }

  async trace(): Promise<Map<Change, Origin>> {
    const changes = this.#plan.report.changes.filter(hasOrigin);
    await this.#readVersions(changes);
    const origins = new Map<Change, Origin>();
    const declared = new Map<Address, Change>();
    for (const change of changes) {
      if (isRemoval(change)) origins.set(change, await this.#ofRemoval(change));
      else declared.set(change.address, change);
    }
    const spread = new Map<Edge, Origin | undefined>();
    for (const node of this.#plan.nodes) {
      const change = declared.get(node.address);
      const inherited = foremost(node.edges.map((edge) => spread.get(edge)));
      const origin = change
        ? await this.#ofDeclared(change, node, inherited)
        : node.work === "evaluate"
          ? inherited
          : undefined;
      if (!origin) continue;
      if (change) origins.set(change, origin);
      for (const edge of edgesCovering(node.address)) spread.set(edge, foremost([spread.get(edge), origin]));
    }
    return origins;
  }

  /** A resource that a rollback removed has no record for `$from` to find, so its former addresses are tried too. */
  async #readVersions(changes: readonly Change[]): Promise<void> {
    const {
      run: { specification },
      state,
      store,
    } = this.#context;
    for (const { from, to } of this.#plan.moves) this.#threads.set(to, from);
    const created = changes.filter(({ address, movedFrom }) => !state.records.has(movedFrom ?? address));
    const moves = new Moves(state, specification, { goal: "apply" });
    if (created.length > 0) moves.learn(specification.survey());
    const formers = created.flatMap(({ address }) => {
      const node = specification.node(address);
      return node ? moves.formerAddresses(node).map((former) => ({ address, former })) : [];
    });
    this.#versions = await store.versions([
      ...changes.map(({ address, movedFrom }) => movedFrom ?? address),
      ...formers.map(({ former }) => former),
    ]);
    const latestAt = (address: Address): Point => this.#versions.get(address)?.[0]?.seq ?? 0;
    for (const { address, former } of formers)
      if (latestAt(former) > latestAt(this.#threadOf(address))) this.#threads.set(address, former);
  }

  #threadOf(address: Address): Address {
    return this.#threads.get(address) ?? address;
  }

  async #ofRemoval({ address, deposed }: Change): Promise<Origin> {
    if (deposed !== undefined) return { kind: "other" };
    const { version, isDeclaredSince } = arrivalOf(this.#versions.get(address) ?? []) ?? {};
    if (!version || version.author.role === "record") return { kind: "edit" };
    if (wentBack(version)) return isDeclaredSince ? { kind: "edit" } : this.#undoingRollback(version);
    const isStale = await remembered(this.#staleness, version.author, () =>
      this.#context.isBehind(version.author),
    );
    return isStale ? undoing(version) : { kind: "edit" };
  }

  async #ofDeclared(change: Change, node: PlannedNode, inherited: Origin | undefined): Promise<Origin> {
    const thread = this.#threadOf(change.address);
    const [versions, record] = [this.#versions.get(thread) ?? [], this.#context.state.records.get(thread)];
    const [applied, hash] = [record ? appliedHashes(versions) : [], node.binding?.configHash];
    const hasDrifted =
      (change.drift !== undefined && !change.drift.computedOnly) ||
      change.marked ||
      record?.unapplied === "accepted";
    if (hash !== undefined && applied.includes(hash)) {
      if (hasDrifted) return { kind: "drift" };
      if (inherited) return following(inherited);
      // Without a hash in the record, the edit is one that an earlier apply did not finish.
      return { kind: change.amendments || record?.configHash === undefined ? "edit" : "other" };
    }
    if (inherited && inherited.kind !== "edit" && applied.length > 0) {
      const alone = await this.#hindsight.hashAlone(change.address);
      if (alone !== undefined && applied.includes(alone)) return following(inherited);
    }
    const rollback = removedUnapplied(versions) ?? (await this.#rollbackOf(node, versions));
    if (rollback) return this.#undoingRollback(rollback);
    const superseder = hash === undefined ? undefined : supersederOf(versions, hash);
    // After a destroy, to create it with any of its former configurations takes nothing from anyone.
    return superseder && (record || superseder.isAbsent) ? undoing(superseder) : { kind: "edit" };
  }

  /** The rollback that took away the configuration which the files give this node. */
  async #rollbackOf(
    { address, edges, binding }: PlannedNode,
    versions: readonly Version[],
  ): Promise<Version | undefined> {
    for (const { version, by } of rolledBack(versions)) {
      const matches = (hash: string | undefined): boolean =>
        hash !== undefined && version.hashes.includes(hash);
      if (matches(binding?.configHash)) return by;
      if (edges.length > 0 && matches(await this.#hindsight.hashAt(address, version.author.last))) return by;
    }
    return undefined;
  }

  /** An apply whose files agreed with the rollback records nothing at the address, and still ends the hold. */
  async #undoingRollback(rollback: Version): Promise<Origin> {
    const { last } = rollback.author;
    const isAgreed = await remembered(this.#agreements, last, () => this.#context.store.isAgreedSince(last));
    return undoing(rollback, !isAgreed);
  }
}

function undoing({ author }: Version, needsRedo = false): Origin {
  return { kind: "undo", undone: undoneOf(author), needsRedo: needsRedo || undefined };
}

/** A node that only follows its inputs is held back with them, and needs no `--redo` of its own. */
function following(origin: Origin): Origin {
  return origin.kind === "undo" ? { kind: "undo", undone: origin.undone } : origin;
}

function foremost(origins: readonly (Origin | undefined)[]): Origin | undefined {
  return PRECEDENCE.map((kind) => origins.find((origin) => origin?.kind === kind)).find(Boolean);
}
