// A file that joins an imported package or an embedded glob changes the specification like any edit.
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";

const MAIN = `@extern(embed)
package main
import ("pravo.dev/pravo", "example.com/m/lib")
confs: _ @embed(glob="conf/*.json")
v: pravo.#Value & {input: [lib.size, confs]}`;
const ADDED = { "../lib/big.cue": "package lib\nsize: 9", "conf/b.json": "2" };

async function withAddedFiles() {
  const root = scratch({
    "../cue.mod/module.cue": 'module: "example.com/m"\nlanguage: version: "v0.16.0"',
    "../lib/lib.cue": "package lib\nsize: *1 | int",
    "../lib/other.cue": "package other",
    "../shared/shared.cue": "package shared\nx: 1",
    "conf/a.json": "1",
    "main.cue": MAIN,
  });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  expect((await root.json("status")).source_changes).toEqual([]);
  root.write({ ...ADDED, "conf/notes.txt": "mine" });
  return root;
}

test("status names them", async () => {
  const root = await withAddedFiles();
  expect((await root.json("status")).source_changes).toEqual(["../lib/big.cue added", "conf/b.json added"]);
});

test("rollback --write deletes them once an apply has recorded them, and no other file", async () => {
  const root = await withAddedFiles();
  expect(await root.run("rollback --to head --write --auto-approve")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/no apply recorded: .*big\.cue/),
  });
  root.write({ "more.cue": 'package main\nimport "example.com/m/shared"\nx: shared.x' });
  await root.ok("apply --auto-approve");
  await root.ok("rollback --to head~1 --write --auto-approve");
  const kept = ["../lib/other.cue", "../shared/shared.cue", "conf/a.json", "conf/notes.txt"];
  expect([...Object.keys(ADDED), "more.cue", ...kept].filter((name) => root.exists(name))).toEqual(kept);
  expect(await root.ok("plan")).toContain("No changes");
});
