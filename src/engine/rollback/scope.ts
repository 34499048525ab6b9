// Which resources and outputs go back, and to which addresses.
import { isWithin, type Address } from "../../model/address.ts";
import type { Difference } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { addressHint } from "../../model/suggestion.ts";
import type { Point } from "../../state/history.ts";
import type { Timeline, Timelines } from "../../state/timelines.ts";
import type { State } from "../../state/store.ts";
import type { Goal } from "../plan/restoration.ts";

/** A resource that is to be configured as it was. */
export type Wanted = Timeline & { readonly former: Address; readonly apply: Point };

export class Scope {
  readonly past: Timelines;
  readonly former: State;
  readonly now: State;
  readonly isPartial: boolean;
  /** By the address that each is to have. */
  readonly wanted = new Map<Address, Wanted>();
  /** The resources in scope that have changed, and that no sources can take back. */
  readonly unrestorable: Difference[] = [];
  readonly #goal: Goal;
  readonly #needed: ReadonlySet<Address>;
  readonly #byThen = new Map<Address, Timeline>();
  readonly #byNow = new Map<Address, Timeline>();

  constructor(goal: Goal, { past, former, now }: Pick<Scope, "past" | "former" | "now">) {
    this.past = past;
    this.former = former;
    this.now = now;
    this.#goal = goal;
    this.#needed = new Set(goal.kind === "rollback" ? goal.needed : []);
    this.isPartial = goal.kind === "revert" || goal.targets.length > 0;
    for (const timeline of this.past.resources) {
      if (timeline.former !== undefined) this.#byThen.set(timeline.former, timeline);
      if (timeline.now !== undefined) this.#byNow.set(timeline.now, timeline);
    }
    for (const [address, timeline] of this.#byThen) if (this.covers(timeline)) this.#want(address, timeline);
  }

  /** The apply whose sources alone give the result, if there is one. */
  get whole(): Point | undefined {
    if (this.#goal.kind === "revert" || this.isPartial || this.wanted.size < this.#byThen.size)
      return undefined;
    return this.#goal.whole ?? this.past.whole;
  }

  atThen(address: Address): Timeline | undefined {
    return this.#byThen.get(address);
  }

  atNow(address: Address): Timeline | undefined {
    return this.#byNow.get(address);
  }

  covers({ former: then, now, changes }: Timeline): boolean {
    const goal = this.#goal;
    if (goal.kind === "revert") return changes.some(({ txn }) => txn === goal.txn);
    if (then !== undefined && this.#needed.has(then)) return true;
    return (
      this.#isTargeted(then) ||
      this.#isTargeted(now) ||
      changes.some(({ address }) => this.#isTargeted(address))
    );
  }

  /** Whether an output goes back to what it was. Any other only follows the resources that it reads. */
  coversOutput(name: Address): boolean {
    const goal = this.#goal;
    return goal.kind === "revert"
      ? this.past.outputChanges.get(name)?.at(-1) === goal.txn
      : this.#isTargeted(name);
  }

  /** Where a resource will be. Only a rollback of everything, or the revert of a move, moves it back. */
  addressOf(timeline: Timeline): Address | undefined {
    const goal = this.#goal;
    const movesBack =
      goal.kind === "revert"
        ? timeline.changes.some(({ txn, isMove }) => isMove && txn === goal.txn)
        : !this.isPartial;
    const isKept = timeline.object === "original" || timeline.object === "new";
    return movesBack || !isKept ? (timeline.former ?? timeline.now) : timeline.now;
  }

  /** The addresses of all that is in scope. */
  addresses(): Address[] {
    const covered = this.past.resources.filter((timeline) => this.covers(timeline));
    return covered.flatMap((timeline) => this.addressOf(timeline) ?? []).sort();
  }

  /** A mistyped target must not pass for a rollback with nothing to do. */
  checkTargets(): void {
    const known = [
      ...this.past.resources.flatMap(({ changes }) => changes.map(({ address }) => address)),
      ...[this.former, this.now].flatMap(({ records, outputs }) => [...records.keys(), ...outputs.keys()]),
    ];
    for (const target of this.#goal.kind === "rollback" ? this.#goal.targets : []) {
      if (known.some((address) => isWithin(address, target))) continue;
      throw new PravoError("failure", `--target ${target} matches nothing that was recorded then or since`, {
        hint: addressHint(target, known) ?? '"pravo state list --at REV" shows the addresses of that time.',
      });
    }
  }

  #isTargeted(address: Address | undefined): boolean {
    const targets = this.#goal.kind === "rollback" ? this.#goal.targets : [];
    return address !== undefined && (!this.isPartial || targets.some((target) => isWithin(address, target)));
  }

  #want(then: Address, timeline: Timeline): void {
    const address = this.addressOf(timeline) ?? then;
    const type = this.former.records.get(then)?.type;
    const today = timeline.now === undefined ? undefined : this.now.records.get(timeline.now);
    const leave = (reason: string): void =>
      void this.unrestorable.push({ address: timeline.now ?? then, reason, left: true });
    if (timeline.object === "original" && today?.type !== type)
      return leave(`it is left as it is: its object has moved from the type ${type} to ${today?.type}`);
    if (timeline.apply === undefined) {
      if (timeline.changes.some(({ isMove }) => !isMove))
        leave(`it is ${today ? "left as it is" : "not brought back"}: no apply had configured it then`);
      return;
    }
    const occupant = this.#byNow.get(address);
    if (occupant && occupant !== timeline) {
      const what =
        timeline.now === undefined ? `bring back ${address}` : `move ${timeline.now} to ${address}`;
      throw new PravoError("failure", `cannot ${what}: another resource has taken that address`, {
        hint: `Move that one aside with "pravo state mv", and go back again.`,
      });
    }
    this.wanted.set(address, timeline as Wanted);
  }
}
