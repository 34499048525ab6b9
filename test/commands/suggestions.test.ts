import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseAddress } from "../../src/model/address.ts";
import { addressHint, recordHint } from "../../src/model/suggestion.ts";
import { scratch, Scratch } from "../support/cli.ts";

test.each([
  ["site.cahce", "Did you mean site.cache?"],
  ["Network", "Did you mean network?"],
  ["stie", "Did you mean site?"],
  ["aws_vpc.network", "Did you mean network?"],
  ["cache", "Did you mean lab.cache or site.cache?"],
  ["site", undefined],
  ["database", undefined],
])("the hint for %s is %s", (written, hint) => {
  const known = ["network", "site.cache", "lab.cache"].map(parseAddress);
  expect(addressHint(parseAddress(written), known)).toBe(hint);
});

test("a group is told from a record", () => {
  const [group, ...recorded] = ["site", "site.web", "site.cache", "lab"].map(parseAddress);
  expect(recordHint(group, recorded)).toBe("It is a group. Name one of its records, such as site.cache.");
});

test("a directory of .tf files is told how to move across", async () => {
  const { code, stderr } = await scratch({ "main.tf": "" }).run("init");
  expect([code, stderr]).toEqual([6, expect.stringContaining("state import-tfstate FILE --generate")]);
});

test("a field that hides the one it means stops a plan, and eval still shows what CUE makes of it", async () => {
  const root = scratch({
    "main.cue": `package main
import "pravo.dev/pravo"
env: LEVEL: "debug"
container: {name: "web", env: [...{...}]} & {env: [for k, v in env {name: k, value: v}]}
web: pravo.#Value & {input: container}
shown: pravo.#Output & {value: web.output.env}`,
  });
  await root.ok("init");
  for (const command of ["validate", "apply --auto-approve"]) {
    const stderr = expect.stringMatching(
      /not to the outer env:\n +main\.cue:4:64[^]*quote the inner label: "env"/,
    );
    expect(await root.run(command)).toMatchObject({ code: 6, stderr });
  }
  expect(await root.json("eval -e container.env")).toEqual([]);

  root.edit("main.cue", "env: [for", '"env": [for');
  await root.ok("apply --auto-approve");
  expect(await root.json("output shown")).toEqual([{ name: "LEVEL", value: "debug" }]);
});

describe("a mistyped address", () => {
  const root = new Scratch({
    "main.cue": 'package main\nimport "pravo.dev/pravo"\ncache: pravo.#Value\n',
  });
  beforeAll(async () => {
    await root.ok("init");
    await root.ok("apply --auto-approve");
  });
  afterAll(() => root.dispose());

  test.each([
    ["plan --target cahce", 1],
    ["plan --replace cahce", 1],
    ["import cahce 1", 1],
    ["why cahce", 0],
    ["state show cahce", 1],
    ["state log cahce", 1],
    ["state unlock cahce", 1],
    ["state blame cahce", 1],
    ["state mv cahce other", 1],
    ["state rollback --to head cahce", 1],
    ["state purge cahce --before head", 1],
    ["state diff head~1 --addr cahce", 1],
    ["state list --at cahce@r1", 1],
  ])("gets a suggestion from %s", async (argv, code) => {
    const output = expect.stringContaining("\nHint: Did you mean cache?\n");
    expect(await root.run(argv)).toMatchObject({ code, output });
  });

  test.each([
    [["eval", "-e", "cahce"], "cache"],
    [["eval", "--json", "-e", '"\\(cache.outptu)"'], "output"],
  ])("as does %j", async (argv, meant) => {
    expect((await root.run(argv)).stderr).toContain(`Hint: did you mean ${meant}?`);
  });

  test("as does a mistyped revision", async () => {
    expect((await root.run("state list --at haed~1")).stderr).toContain("Hint: Did you mean head~1?\n");
  });
});
