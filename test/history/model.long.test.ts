import fc from "fast-check";
import { expect, test } from "vitest";
import type { OpenedState } from "../../src/state/open.ts";
import type { State } from "../../src/state/store.ts";
import { filesIn } from "../state/support.ts";
import { scratch, type Scratch } from "../support/cli.ts";
import { cloudOf } from "../support/test-provider.ts";
import { approve, Driver, SEEDS } from "./driver.ts";
import { comparison, declare, idOf, unrecorded, type Wish, type Wishes } from "./objects.ts";

const ADDRESSES = ["a", "b", "c", "d", "e", "f"];

const contentsOf = ({ records, deposed, doubts, outputs, providers }: State) =>
  [records, deposed, doubts, outputs, providers].map((table) => new Map<string, unknown>(table));

const objectsOf = ({ records, outputs }: State) => ({
  records: new Map([...records].map(([address, { object }]) => [address, object.attributes])),
  outputs: new Map([...outputs].map(([name, { value }]) => [name, value])),
});

/** A root, and what a user who kept notes would know of it. */
class World {
  readonly root: Scratch = scratch();
  readonly driver = new Driver(this.root);
  wishes: Wishes = {};
  readonly applies: { txn: string; wishes: Wishes }[] = [];
  readonly seen: { state: State; contents: unknown; status: unknown }[] = [];
  /** The ids of the objects that a rollback of the state said it would leave behind. */
  readonly abandoned = new Set<string>();
  events: unknown[] = [];
  #dice: number[] = [];

  get state(): State {
    return this.seen.at(-1)!.state;
  }

  pick<Choice>(choices: readonly Choice[]): Choice {
    return choices[this.#dice.pop()! % choices.length];
  }

  async step(action: Action, dice: readonly number[]) {
    this.#dice = [...dice];
    const outcome = await action(this);
    await this.driver.ask((history) => this.#check(history));
    return outcome;
  }

  wish(wishes: Wishes): void {
    this.wishes = wishes;
    declare(this.root, wishes);
  }

  /** After a run that claims to have brought about these wishes. */
  async reached(wishes: Wishes) {
    const { actual, wanted } = comparison(this.root, await this.driver.ask((each) => each.current()), wishes);
    expect(actual).toEqual(wanted);
  }

  async apply() {
    const { txn } = await this.driver.apply();
    await this.reached(this.wishes);
    this.applies.push({ txn, wishes: this.wishes });
  }

  async #check(history: OpenedState) {
    const state = await history.current();
    const status = await history.status();
    for (const then of this.seen) {
      expect(contentsOf(await history.stateAt(then.state.seq))).toEqual(then.contents);
      expect(await history.status(then.state.seq)).toEqual(then.status);
    }
    this.seen.push({ state, contents: contentsOf(state), status });

    const events = [];
    for await (const event of history.events({ showSensitive: true })) events.push(event);
    expect(events.slice(0, this.events.length)).toEqual(this.events);
    this.events = events;

    const out = this.root.path(`../replay-${this.seen.length}`);
    expect(await history.replay({ out })).toMatchObject({ fingerprint: status.fingerprint, seq: state.seq });
    const isProjection = (path: string) => /^(resources|txn|outputs)/.test(path);
    expect(filesIn(out, isProjection)).toEqual(filesIn(this.root.path("pravo.state"), isProjection));

    expect(unrecorded(this.root, state).filter(({ id }) => !this.abandoned.has(String(id)))).toEqual([]);
  }
}

/** Resolves to false if there was nothing for it to do. */
type Action = (world: World) => Promise<unknown>;

/** The wishes with one address gone, or under another name. Its readers follow. */
function without(wishes: Wishes, address: string, successor?: string): Record<string, Wish> {
  return Object.fromEntries(
    Object.entries(wishes).flatMap(([own, wish]) => {
      const key = own === address ? successor : own;
      return key
        ? [[key, { ...wish, from: undefined, reads: wish.reads === address ? successor : wish.reads }]]
        : [];
    }),
  );
}

function edit(world: World): void {
  const address = world.pick(ADDRESSES);
  const { wishes } = world;
  if (world.pick([1, 2, 3, 4, 5]) === 1) return world.wish(without(wishes, address));
  const leadsBack = (at: string | undefined): boolean =>
    at === address || (!!at && leadsBack(wishes[at].reads));
  const wish = {
    name: world.pick(["north", "south"]),
    value: world.pick(["1", "2", "3"]),
    reads: world.pick([undefined, ...Object.keys(wishes).filter((other) => !leadsBack(other))]),
    createFirst: world.pick([false, true]),
  };
  world.wish({ ...without(wishes, ""), [address]: wish });
}

const ACTIONS: Record<string, Action> = {
  async edit(world) {
    edit(world);
    await world.driver.run((root) => root.plan());
  },
  apply(world) {
    edit(world);
    edit(world);
    return world.apply();
  },
  async drift(world) {
    const cloud = cloudOf(world.root);
    const id = world.pick([...world.state.records.values()].map(idOf).filter((each) => cloud.get(each)));
    if (id === undefined) return false;
    if (world.pick([false, true])) cloud.remove(id);
    else cloud.edit(id, { value: "drifted" });
    const accept = world.pick([false, true]);
    return world.driver.run<unknown>((root) =>
      accept ? root.apply({ goal: "refresh", approve }) : root.drift(),
    );
  },
  async move(world) {
    const { wishes, state } = world;
    const from = world.pick(Object.keys(wishes).filter((address) => state.records.has(address)));
    const to = world.pick(ADDRESSES.filter((address) => !wishes[address] && !state.records.has(address)));
    if (from === undefined || to === undefined) return false;
    const moved = without(wishes, from, to);
    if (world.pick([false, true])) {
      world.wish({ ...moved, [to]: { ...moved[to], from } });
      await world.apply();
    } else await world.driver.run((root) => root.move(from, to));
    return world.wish(moved);
  },
  async rollback(world) {
    const { txn: to, wishes } = world.pick(world.applies);
    const before = cloudOf(world.root).objects();
    try {
      const { txn } = await world.driver.run((root) => root.rollback({ to, approve }));
      world.applies.push({ txn, wishes });
    } catch (error) {
      // A record cannot go back to an address that another has taken since.
      if (!String(error).includes("cannot move")) throw error;
      expect(cloudOf(world.root).objects()).toEqual(before);
      return false;
    }
    return world.reached(wishes);
  },
  async restore(world) {
    const { state: then } = world.pick(world.seen);
    const before = cloudOf(world.root).objects();
    const txn = await world.driver.run((root) =>
      root.restore({
        to: `@${then.seq}`,
        approve({ now, unmanaged }) {
          for (const address of unmanaged) world.abandoned.add(idOf(now.records.get(address)!));
          return true;
        },
      }),
    );
    expect(objectsOf(await world.driver.ask((history) => history.current()))).toEqual(objectsOf(then));
    expect(cloudOf(world.root).objects()).toEqual(before);
    return txn !== undefined;
  },
  async destroy(world) {
    await world.driver.apply({ goal: "destroy" });
    await world.reached({});
  },
};

/** Every action twice, and applies more often, in a random order. */
function stepsOf(seed: number) {
  const names = [...Object.keys(ACTIONS), "apply"].flatMap((name) => [name, name]);
  const order = fc.shuffledSubarray(names, { minLength: names.length });
  const dice = fc.array(fc.nat(2 ** 20), { minLength: 12, maxLength: 12 });
  const throws = fc.sample(dice, { seed, numRuns: names.length, unbiased: true });
  return fc.sample(order, { seed, numRuns: 1 })[0].map((name, index) => [name, throws[index]] as const);
}

test.each(SEEDS)(
  "after each random step, the past is as it was seen and nothing is lost (seed %i)",
  async (seed) => {
    const world = new World();
    world.wish({ a: { name: "north", value: "1" }, b: { name: "south", value: "1", reads: "a" } });
    await world.driver.init();
    await world.step((each) => each.apply(), []);
    const done: string[] = [];
    for (const [name, dice] of stepsOf(seed)) {
      const outcome = await world.step(ACTIONS[name], dice).catch((error: Error) => {
        error.message = `${name}, after ${done.join(", ")}: ${error.message}`;
        throw error;
      });
      if (outcome !== false) done.push(name);
    }
    expect(new Set(done).size).toBeGreaterThanOrEqual(seed === 1 ? Object.keys(ACTIONS).length : 3);
    await world.step((each) => each.apply(), []);
    await world.driver.ask((history) => history.verify());
  },
  600_000,
);
