// Random histories, each ending in rollbacks and reverts that are held to the promise against the real objects:
// every resource in scope is configured as it was, or the plan has said which is not and why, and no object that
// existed then or was imported since is destroyed. For a longer search: PRAVO_TEST_SEQUENCES=2000.
import { cpSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import type { PlanReport } from "../../src/model/change.ts";
import type { State } from "../../src/state/store.ts";
import { Random } from "../cue/fuzz/random.ts";
import { scratch, type Scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";
import { Driver } from "./driver.ts";
import { idOf } from "./objects.ts";

const FIRST = Number(process.env.PRAVO_TEST_FIRST_SEQUENCE || 1);
const SEQUENCES = Number(process.env.PRAVO_TEST_SEQUENCES || 25);
/** These revert the rollback of an apply that had failed in an update, which few sequences do. */
const RARE = [636, 965];

/** Its role is in its name, so it can be told through moves and replacements. */
interface Wish {
  readonly role: string;
  readonly address: string;
  readonly generation: number;
  /** A literal, or where the value is read from. */
  readonly value: string;
  /** The role whose id goes into `payload`. */
  readonly reads?: string;
  readonly createFirst?: boolean;
  readonly from?: string;
  readonly imports?: string;
}

interface Thing {
  readonly id: string;
  readonly name: string;
  readonly value: string;
  readonly payload: string | undefined;
  readonly address: string | undefined;
}

/** What a user who kept notes knows after one transaction. */
interface Moment {
  readonly seq: number;
  readonly txn: string | undefined;
  /** The objects that have a record, by role. */
  readonly recorded: ReadonlyMap<string, Thing>;
  readonly existing: ReadonlySet<string>;
  /** What the transaction found, where that is no earlier moment, since an apply had failed half-way. */
  found?: Moment;
}

const roleOf = (name: string) => name.slice(0, name.indexOf("-"));

class World {
  wishes: Wish[] = [];
  variable = "v1";
  readonly moments: Moment[] = [];
  /** Each id that was imported, with the moment before. */
  readonly imported = new Map<string, number>();
  readonly story: string[] = [];
  #counter = 0;

  constructor(
    readonly root: Scratch,
    readonly driver: Driver,
    readonly random: Random,
  ) {}

  get cloud() {
    return cloudOf(this.root);
  }

  get last(): Moment {
    return this.moments.at(-1)!;
  }

  fresh(prefix: string): string {
    return `${prefix}${++this.#counter}`;
  }

  declare(wishes = this.wishes): void {
    const addressOf = (role: string | undefined) => wishes.find((wish) => wish.role === role)?.address;
    const values = { variable: "variable.value", data: "source.value" };
    const texts = wishes.map(
      ({ role, address, generation, value, reads, createFirst = false, from, imports }) => `
${address}: $test.#Resource.test_object & {
	name: "${role}-${generation}", value: ${values[value] ?? `"${value}"`}
	${addressOf(reads) ? `payload: ${addressOf(reads)}.id` : ""}
	$lifecycle: create_before_destroy: ${createFirst}
	${from ? `$from: "${from}"` : ""}
	${imports ? `$import: "${imports}"` : ""}
}
${address}_id: pravo.#Output & {value: ${address}.id}`,
    );
    const inputs =
      'variable: pravo.#Env & {name: "VARIABLE"}\nsource: $test.#Data.test_object & {id: "source"}';
    this.root.write({ "main.cue": withTestProvider(inputs + texts.join("")) });
  }

  run<Result>(work: Parameters<Driver["run"]>[0] & ((root: never) => Promise<Result>)): Promise<Result> {
    return this.driver.run(work, { env: { VARIABLE: this.variable } }) as Promise<Result>;
  }

  async apply(options = {}) {
    this.declare();
    const { txn } = await this.run((root) =>
      root.apply({ approve: () => true, interactive: true, ...options }),
    );
    if (!("targets" in options))
      this.wishes = this.wishes.map(({ from: _from, imports: _imports, ...wish }) => wish);
    await this.note(txn);
  }

  things(state: State): Thing[] {
    const addresses = new Map(
      [...state.records.values()]
        .filter(({ mode }) => mode === "managed")
        .map((record) => [idOf(record), record.address]),
    );
    return this.cloud
      .objects()
      .filter(({ id }) => id !== "source")
      .map(
        ({ id, name, value, payload }) =>
          ({ id, name, value, payload: payload?.value, address: addresses.get(id) }) as Thing,
      );
  }

  async note(txn?: string): Promise<Moment> {
    const state = await this.driver.ask((history) => history.current());
    const things = this.things(state);
    const recorded = new Map(
      things.filter(({ address }) => address).map((thing) => [roleOf(thing.name), thing]),
    );
    this.moments.push({ seq: state.seq, txn, recorded, existing: new Set(things.map(({ id }) => id)) });
    return this.last;
  }

  /** The wishes with one added, changed or removed. A wish reads only earlier ones, so there is no cycle. */
  edited(wishes = this.wishes): Wish[] {
    const { random } = this;
    const index = random.below(wishes.length + 1);
    const [wish, earlier] = [wishes[index], wishes.slice(0, index)];
    if (wish && random.chance(20)) return wishes.toSpliced(index, 1);
    const role = wish?.role ?? this.fresh("r");
    return wishes.toSpliced(index, 1, {
      ...wish,
      role,
      address: wish?.address ?? role,
      generation: wish && (wish.imports || random.chance(65)) ? wish.generation : this.#counter++,
      value: random.pick([this.fresh("x"), this.fresh("x"), "variable", "data"]),
      reads: random.chance(50) ? random.pick(earlier)?.role : undefined,
      createFirst: random.chance(30),
    });
  }

  /** After going back, the user's files follow the addresses that the records have. */
  followAddresses(): void {
    this.wishes = this.wishes.map((wish) => ({
      ...wish,
      from: undefined,
      address: this.last.recorded.get(wish.role)?.address ?? wish.address,
    }));
  }
}

const CHANGES: Record<string, (world: World) => Promise<unknown>> = {
  apply(world) {
    world.wishes = world.edited(world.edited());
    return world.apply();
  },
  async "targeted apply"(world) {
    world.wishes = world.edited(world.edited());
    const target = world.random.pick(world.wishes);
    if (target) await world.apply({ targets: [target.address] });
  },
  async "crossing saved plan"(world) {
    const ours = world.edited();
    world.declare(ours);
    await world.run((root) => root.plan({ out: "../saved" }));
    world.wishes = world.edited();
    await world.apply();
    world.declare(ours);
    const saved = await world
      .run((root) => root.applySaved("../saved", { approve: () => true, interactive: true }))
      .catch((error) => (error.kind === "stale" ? undefined : Promise.reject(error)));
    if (saved) await world.note(saved.txn);
  },
  async import(world) {
    const role = world.fresh("r");
    const id = `${role}-0-hand`;
    world.cloud.put(id, JSON.stringify({ id, name: `${role}-0`, value: "hand" }));
    world.imported.set(id, world.moments.length - 1);
    world.wishes.push({ role, address: role, generation: 0, value: "hand", imports: id });
    await world.apply();
  },
  async "state rm"(world) {
    const wish = world.random.pick(world.wishes.filter(({ role }) => world.last.recorded.has(role)));
    if (!wish) return;
    await world.run((root) => root.forget(world.last.recorded.get(wish.role)!.address));
    world.wishes = world.wishes.filter((each) => each !== wish);
    await world.note();
  },
  async move(world) {
    const wish = world.random.pick(
      world.wishes.filter(({ role, address }) => world.last.recorded.get(role)?.address === address),
    );
    if (!wish) return;
    const [address, byHand] = [world.fresh("m"), world.random.chance(50)];
    world.wishes = world.wishes.map((each) =>
      each === wish ? { ...wish, address, from: byHand ? undefined : wish.address } : each,
    );
    await (byHand
      ? world.run((root) => root.move(wish.address, address)).then(() => world.note())
      : world.apply());
  },
  "new data"(world) {
    world.cloud.edit("source", { value: world.fresh("d") });
    return world.apply();
  },
  "new variable"(world) {
    world.variable = world.fresh("v");
    return world.apply();
  },
  async failure(world) {
    const { wishes, last } = world;
    world.wishes = world.edited(world.edited(world.edited()));
    const victim = world.random.pick(world.wishes);
    const name = `${victim?.role}-${victim?.generation}`;
    world.cloud.misbehave(name, "apply-fails");
    const failure = await world
      .apply()
      .catch((error) => (/quota/.test(error.message) ? error : Promise.reject(error)));
    world.cloud.misbehave(name, undefined);
    if (!failure) return;
    world.wishes = wishes;
    const found = await world.note();
    world.moments.pop();
    await goBack(world, last, undefined, (root, options) => root.rollback({ to: "head", ...options }));
    if (world.last !== last) world.last.found = found;
  },
};

const WAYS_BACK: Record<string, (world: World) => Promise<unknown>> = {
  rollback(world) {
    const then = world.random.pick(world.moments);
    return goBack(world, then, undefined, (root, options) =>
      root.rollback({ to: `@${then.seq}`, ...options }),
    );
  },
  async "partial rollback"(world) {
    const then = world.random.pick(world.moments);
    const [role, thing] = world.random.pick([...then.recorded, ...world.last.recorded]) ?? [];
    if (role)
      await goBack(world, then, new Set([role]), (root, options) =>
        root.rollback({ to: `@${then.seq}`, targets: [thing.address], ...options }),
      );
  },
  async revert(world) {
    const index = 1 + world.random.below(world.moments.length - 1);
    const after = world.moments[index];
    if (!after) return;
    const then = after.found ?? world.moments[index - 1];
    const roles = [...then.recorded.keys(), ...after.recorded.keys()].filter(
      (role) => JSON.stringify(then.recorded.get(role)) !== JSON.stringify(after.recorded.get(role)),
    );
    if (roles.length > 0)
      await goBack(
        world,
        then,
        new Set(roles),
        (root, options) => root.revert({ txn: after.txn ?? `@${after.seq}`, ...options }),
        true,
      );
  },
};

const tally: Record<string, number> = {};
const count = (what: string) => (tally[what] = (tally[what] ?? 0) + 1);

async function goBack(
  world: World,
  then: Moment,
  scope: ReadonlySet<string> | undefined,
  start,
  isRevert = false,
) {
  const before = await world.note();
  world.moments.pop();
  const plans: PlanReport[] = [];
  const outcome = await world
    .run((root) => start(root, { interactive: true, approve: (plan) => plans.push(plan) > 0 }))
    .catch((error) =>
      /has taken that address|have built on it/.test(error.message) ? undefined : Promise.reject(error),
    );
  const after = await world.note(outcome?.txn);
  if (!outcome) {
    world.moments.pop();
    count("refused");
    return expect(after.recorded).toEqual(before.recorded);
  }
  count("went back");
  world.followAddresses();
  const differences = plans.flatMap((plan) => plan.differences ?? []);
  world.story.push(JSON.stringify({ to: then.seq, scope: scope && [...scope], differences }));
  const isNamed = (role: string) =>
    [after, before, then].some(({ recorded }) =>
      differences.some(({ address }) => address === recorded.get(role)?.address),
    );

  const index = world.moments.findLastIndex(({ seq }) => seq <= then.seq);
  const sacred = [
    ...then.existing,
    ...[...world.imported].filter(([, since]) => since >= index).map(([id]) => id),
  ];
  expect(
    sacred.filter((id) => before.existing.has(id) && !after.existing.has(id)),
    "destroyed",
  ).toEqual([]);

  const targets = new Set(plans.flatMap((plan) => plan.targets ?? []));
  for (const role of new Set([
    ...then.recorded.keys(),
    ...before.recorded.keys(),
    ...after.recorded.keys(),
  ])) {
    const [was, found, is] = [then, before, after].map(({ recorded }) => recorded.get(role));
    const isNeeded = !isRevert && [was, found].some((thing) => targets.has(thing?.address));
    if (scope && !scope.has(role) && !isNeeded) {
      if (!isRevert || !targets.has(found?.address)) expect(is, `${role} is out of scope`).toEqual(found);
    } else if (isNamed(role)) count("named");
    else if (!was) expect(is, `${role} was not there`).toBeUndefined();
    else {
      count("restored");
      expect(is && [is.name, is.value], role).toEqual([was.name, was.value]);
      if (before.existing.has(was.id) && (!found || found.id === was.id))
        expect(is?.id, `${role} is the same object`).toBe(was.id);
      const read = was.payload === undefined ? undefined : after.recorded.get(roleOf(was.payload))?.id;
      expect([was.payload, ...(read ? [read] : [])], `${role} reads what it read`).toContain(is?.payload);
      if (read && !after.existing.has(was.payload!) && then.existing.has(was.payload!))
        expect(is?.payload, `${role} reads a live object`).toBe(read);
      if (!scope) expect(is?.address).toBe(was.address);
    }
  }
}

test("going back keeps its promise", { timeout: 600_000 + SEQUENCES * 20_000 }, async () => {
  const root = scratch();
  const driver = new Driver(root);
  root.write({ "main.cue": withTestProvider("v: pravo.#Value") });
  await driver.init();
  cloudOf(root).put("source", JSON.stringify({ id: "source", name: "source", value: "d0" }));
  cpSync(root.path("cloud"), root.path("../cloud"), { recursive: true });

  const failures: string[] = [];
  for (const seed of new Set([...Array.from({ length: SEQUENCES }, (_, index) => FIRST + index), ...RARE])) {
    for (const path of ["pravo.state", "cloud", "../home/.pravo/roots"])
      rmSync(root.path(path), { recursive: true, force: true });
    cpSync(root.path("../cloud"), root.path("cloud"), { recursive: true });
    const random = new Random(seed);
    const world = new World(root, driver, random);
    const draw = (actions: typeof CHANGES) => random.pick(Object.entries(actions));
    world.wishes = world.edited(world.edited(world.edited(world.edited())));
    try {
      await world.apply();
      const steps = [
        ...random.several(1, 3, () => draw(CHANGES)),
        draw(WAYS_BACK),
        ...(random.chance(40) ? [draw({ ...CHANGES, ...WAYS_BACK }), draw(WAYS_BACK)] : []),
      ];
      for (const [name, step] of steps) {
        world.story.push(name);
        await step(world);
      }
    } catch (error) {
      failures.push(`seed ${seed}: ${world.story.join(", ")}: ${error.message}`);
    }
  }
  if (process.env.PRAVO_TEST_SEQUENCES) console.log(tally);
  expect(failures).toEqual([]);
  // A plan that named everything would keep the promise too.
  expect(tally.restored).toBeGreaterThan(10 * (tally.named ?? 0));
});
