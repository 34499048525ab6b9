import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { Driver } from "./driver.ts";

const EXAMPLE = join(import.meta.dirname, "../../examples/dummy");

test("walking every input of the dummy visits 260 states, and destroy returns to the first", async () => {
  const root = scratch({ "main.cue": readFileSync(join(EXAMPLE, "main.cue")) });
  root.edit(
    "main.cue",
    '"terraform-provider-dummy"',
    JSON.stringify(join(EXAMPLE, "terraform-provider-dummy")),
  );
  const driver = new Driver(root);
  await driver.init();
  const visit = (a: string, b: string) => driver.apply({}, { tags: { a, b } });

  const inputs = "abcdefghijklmnopqrstuvwxyz"
    .split("")
    .flatMap((a) => "0123456789".split("").map((b) => [a, b]));
  for (const [a, b] of inputs) await visit(a, b);
  await expect(visit("A", "0")).rejects.toThrow("one letter");
  await expect(visit("a", "10")).rejects.toThrow("from 0 to 9");
  await visit("q", "7");
  await driver.apply({ goal: "destroy" });

  const { states, transitions } = await root.json("state machine");
  const [empty, ...visited] = states.map(({ fingerprint }) => fingerprint);
  expect(new Set(visited).size).toBe(260);
  const revisited = visited[inputs.findIndex(([a, b]) => a + b === "q7")];
  expect(transitions.map(({ to }) => to)).toEqual([...visited, revisited, empty]);
  expect(transitions[260].inputs).toEqual(["tag a=q", "tag b=7"]);
}, 600_000);
