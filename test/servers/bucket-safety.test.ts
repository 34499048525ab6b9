// What keeps a state in a bucket from being mistaken for another, or from holding secrets in clear unasked.
import { cpSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { decodeSegment, LOG } from "../../src/log/bucket/layout.ts";
import { FORMAT } from "../../src/log/log.ts";
import { scratch, type Scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";
import { machineEnv, Minio, minioProgram, objectsAt, stateSetting, type Place } from "../support/minio.ts";

const program = await minioProgram();
const INITIALISED = await initialisedFiles();
const APPLY = "apply --auto-approve";
const LOCK = "pravo.lock.cue";
const PASSWORD = "plum-Tree-4471x";
const KEYED = { env: { PRAVO_STATE_KEY: "key" } };
const UNSAID = { seal: undefined };
const stopped = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });

const rootWith = (settings: string) =>
  scratch(
    {
      ...INITIALISED,
      "main.cue": `package main\nimport "pravo.dev/pravo"\nweb: pravo.#Value & {input: "${PASSWORD}"}\n`,
      "state.cue": `package main\n${settings}`,
    },
    machineEnv("ana"),
  );

/** The same files on a machine that has never seen them, after `init`. */
async function freshCheckout(root: Scratch): Promise<Scratch> {
  const checkout = scratch({}, machineEnv("runner"));
  cpSync(root.dir, checkout.dir, { recursive: true });
  await checkout.ok("init");
  return checkout;
}

async function contentsAt(place: Place): Promise<(Buffer | undefined)[]> {
  const objects = objectsAt(place);
  return Promise.all((await objects.list("")).map(({ key }) => objects.get(key)));
}

describe.skipIf(!program)("a state in a bucket", () => {
  const minio = new Minio();
  beforeAll(() => minio.start(program!));
  afterAll(() => minio.stop());

  test("is rolled back while the files do not evaluate, though not applied to", async () => {
    const root = rootWith(stateSetting(await minio.newBucket()));
    await root.ok(APPLY, KEYED);
    root.edit("main.cue", PASSWORD, "bad");
    await root.ok(APPLY, KEYED);
    root.write({ "state.cue": "package main\nbroken {" });

    expect((await root.run(APPLY, KEYED)).code).toBe(6);
    expect(await root.run("rollback --to head~1 --auto-approve", KEYED)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("this is the state last used"),
    });
    expect(await root.ok("state show web", KEYED)).toContain(PASSWORD);
  });

  test("is known to a fresh machine by the lineage that init has locked", async () => {
    const place = await minio.newBucket();
    const root = rootWith(stateSetting(place));
    await root.ok(APPLY, KEYED);
    await rootWith(stateSetting({ ...place, prefix: "neighbour" })).ok(APPLY);
    expect(root.exists(LOCK)).toBe(false);
    expect(await root.ok("init")).toContain(`lineage in ${LOCK}`);
    const locked = root.read(LOCK);
    expect(await (await freshCheckout(root)).ok("plan")).toContain("No changes");

    for (const [prefix, problem] of [
      ["neighbour", "holds another history"],
      ["misspelt", "is empty"],
    ]) {
      root.write({ "state.cue": `package main\n${stateSetting({ ...place, prefix }, UNSAID)}` });
      const runner = await freshCheckout(root);
      expect(await runner.run(APPLY)).toMatchObject(stopped(`${problem}, but the state in ${LOCK}`));
      expect(runner.read(LOCK)).toBe(locked);
    }
    expect(await contentsAt({ ...place, prefix: "misspelt" })).toEqual([]);

    await root.ok(`${APPLY} --new-state`, KEYED);
    await root.ok("plan", KEYED);
    expect(root.read(LOCK)).toBe(locked);
    await root.ok("init");
    expect(root.read(LOCK)).toContain("misspelt");
    expect(await (await freshCheckout(root)).ok("plan", KEYED)).toContain("No changes");
  });

  test("is locked for each environment, but not where a tag chooses it", async () => {
    const place = await minio.newBucket();
    const chosenBy = (prefix: string) =>
      `${stateSetting(place, { prefix: undefined })}$settings: state: prefix: "${prefix}"\n`;
    const previews = rootWith(`pr: *"main" | string @tag(pr)\n${chosenBy("previews/\\(pr)")}`);
    await previews.ok(`${APPLY} -t pr=1`);
    await previews.ok("init -t pr=1");
    expect(previews.exists(LOCK)).toBe(false);
    await previews.ok(APPLY);
    await previews.ok("init");
    expect(await (await freshCheckout(previews)).ok("plan -t pr=2")).toContain("1 to add");

    const root = rootWith(
      `$environments: {lab: {}, live: {}}\n$environment: _\n${chosenBy("shop/\\($environment.$name)")}`,
    );
    await root.ok(`${APPLY} --env live`);
    await root.ok("init");
    expect(await (await freshCheckout(root)).ok("plan --env lab")).toContain("1 to add");
    root.edit("state.cue", "shop/", "shoq/");
    expect(await (await freshCheckout(root)).run("plan --env live")).toMatchObject(stopped("shop/live"));
  });

  test("that holds only plans is pushed over, even by a shorter history", async () => {
    const place = await minio.newBucket();
    const [source, root] = [rootWith(""), rootWith(stateSetting(place))];
    await source.ok(APPLY);
    for (let plan = 0; plan < 4; plan++) await root.ok("plan");
    await root.ok("init");
    const other = await freshCheckout(root);
    await other.ok("plan");
    await root.ok(["state", "push", source.path("pravo.state")]);
    expect(await root.ok("plan")).toContain("No changes");
    await root.ok("init");
    other.write({ [LOCK]: root.read(LOCK) });
    expect(await other.ok(APPLY)).toContain("No changes");
    await other.ok("state verify");
  });

  test("is not created without a key or seal: false, by a plan or by a push", async () => {
    const place = await minio.newBucket();
    const [source, root] = [rootWith(""), rootWith(stateSetting(place, UNSAID))];
    await source.ok(APPLY);
    const push = ["state", "push", source.path("pravo.state")];
    for (const command of ["plan", APPLY, push])
      expect(await root.run(command)).toMatchObject(stopped("seal: false"));
    expect(await root.run(push, KEYED)).toMatchObject(stopped("state seal --state"));
    expect(await contentsAt(place)).toEqual([]);
    await source.ok("state seal", KEYED);
    await root.ok(push, KEYED);
    expect(await root.ok("status", KEYED)).toContain("0 outputs, sealed");
    expect((await contentsAt(place)).join()).not.toContain(PASSWORD);
  });

  test("that holds only plans is sealed once a key is set", async () => {
    const place = await minio.newBucket();
    const root = rootWith(stateSetting(place));
    await root.ok("plan");
    expect((await contentsAt(place)).join()).toContain(PASSWORD);
    root.edit("state.cue", ',"seal":false', "");
    await root.ok(APPLY, KEYED);
    expect((await contentsAt(place)).join()).not.toContain(PASSWORD);
  });

  test("of format 1 goes on without a key, is said to be in clear, and takes the new format with a write", async () => {
    const place = await minio.newBucket();
    const root = rootWith(stateSetting(place));
    cpSync(new URL("../../snapshots/format-1/plain", import.meta.url), root.path("old"), { recursive: true });
    await root.ok("state push old");
    root.edit("state.cue", ',"seal":false', "");
    const format = async () => {
      const [newest] = await objectsAt(place).list(LOG);
      return decodeSegment(await objectsAt(place).get(newest!.key))?.edition.cover.format;
    };
    expect(await root.ok("status")).toContain("not sealed");
    expect(await format()).toBe(1);
    await root.ok("state tag upgraded");
    expect(await format()).toBe(FORMAT);
    await (await freshCheckout(root)).ok("state verify");
  });
});
