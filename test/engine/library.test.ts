import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";

const EXAMPLE = join(import.meta.dirname, "../../examples/library");

test("the example applies through the package's exports, and the command sees its history", async () => {
  const root = scratch({ "main.cue": readFileSync(join(EXAMPLE, "main.cue")) });
  const output = execFileSync(process.execPath, [join(EXAMPLE, "release.mjs"), root.dir], { env: root.env });
  expect(output.toString()).toBe('release: create\nrelease: refresh\nrelease: update\nbefore that: "1.0"\n');
  expect(await root.json("state log")).toMatchObject([{ reason: "release 1.1" }, { reason: "release 1.0" }]);
});
