// Going back on a state that the release of format 1 wrote with the real providers.
//
// Its history, by tag. `app` reads the data source `version`, `disk` the tag `size`, and `old` the variable REGION.
//   launch    app "good", disk "1", old "eu", and the random integer `port`
//   hotfix    a targeted apply: disk "2"
//   release   after `state rm port`: app "bad", `old` moved to `site` and "us", `found` imported
//   theirs    a colleague adds `theirs`
//   crossed   a plan that was saved before that adds `mine`
// and then a complete apply that adds `last`.
import { cpSync } from "node:fs";
import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const TODAY = { app: "bad", disk: "2", site: "us", theirs: "theirs", mine: "mine", last: "last" };

async function thawed() {
  const files = Object.fromEntries(Object.entries(TODAY).map(([name, text]) => [`${name}.txt`, text]));
  const root = await estate("// $local $random", { ...files, version: "bad" });
  cpSync(new URL("fixtures/format-1", import.meta.url), root.path("pravo.state"), { recursive: true });
  const contents = () =>
    Object.fromEntries(
      Object.keys(TODAY).flatMap((name) =>
        root.exists(`${name}.txt`) ? [[name, root.read(`${name}.txt`)]] : [],
      ),
    );
  return { root, contents };
}

test("a rollback keeps what crossed a saved plan and a hotfix, and restores inputs, moves and adoptions", async () => {
  const { root, contents } = await thawed();
  await root.ok("rollback --to crossed --auto-approve");
  expect(contents()).toEqual({ ...TODAY, last: undefined });

  const output = await root.ok("rollback --to hotfix --auto-approve");
  expect(output).toContain("found (random_integer) will be forgotten");
  expect(contents()).toEqual({ app: "good", disk: "2", site: "eu" });
  expect(await root.addresses()).toEqual(["app", "disk", "old", "port", "version"]);
  const { node } = await root.json("state show port --at launch");
  expect(root.record("port").attributes.result).toBe(node.attributes.result);
  await root.ok("state verify");
});

test("a revert undoes one transaction, and keeps the later ones", async () => {
  const { root, contents } = await thawed();
  await root.ok("revert theirs --auto-approve");
  await root.ok("revert hotfix --auto-approve");
  expect(contents()).toEqual({ ...TODAY, theirs: undefined, disk: "1" });
  await root.ok("revert release --auto-approve");
  expect(contents()).toEqual({ app: "good", disk: "1", site: "eu", mine: "mine", last: "last" });
});
