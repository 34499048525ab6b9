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
