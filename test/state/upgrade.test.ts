// A state of an earlier format stays so while it is read, and takes this release's format with the first write.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Database } from "../../src/log/level/database.ts";
import { FORMAT } from "../../src/log/log.ts";
import { scratch } from "../support/cli.ts";
import { apply, begin, claim, labels, recorded } from "./facts.ts";
import { FROZEN_KEY } from "./frozen.ts";
import { filesIn, outsideLog, simulatedState } from "./support.ts";

/** Where an earlier release looks for the format: in `meta.json`, and without that in the database. */
async function formatsOf(path: string) {
  const database = await Database.open(join(path, "log"), { create: false });
  const cover = await database.cover();
  await database.close();
  return [JSON.parse(readFileSync(join(path, "meta.json"), "utf8")).format, cover?.format];
}

describe.each(["plain", "sealed"])("the %s state of format 1", (name) => {
  function thawed() {
    const root = scratch({}, name === "sealed" ? { PRAVO_STATE_KEY: FROZEN_KEY } : {});
    const path = root.path("old");
    cpSync(new URL(`../../snapshots/format-1/${name}`, import.meta.url), path, { recursive: true });
    return { root, path };
  }

  test("keeps its format while it is read or copied, and a kill just after the first write leaves it whole", async () => {
    const { root, path } = thawed();
    const before = filesIn(path, outsideLog);
    await root.ok("state log --state old");
    await root.ok("state pull copy --state old");
    expect(filesIn(path, outsideLog)).toEqual(before);
    expect([await formatsOf(path), await formatsOf(root.path("copy"))].flat()).toEqual([1, 1, 1, 1]);

    await root.ok("state tag upgraded --state old");
    expect(await formatsOf(path)).toEqual([FORMAT, FORMAT]);
    writeFileSync(join(path, "meta.json"), before["meta.json"]!);
    await root.ok("state verify --state old");
    await root.ok("state pull copy --state old");
    expect([await formatsOf(path), await formatsOf(root.path("copy"))].flat()).toEqual(Array(4).fill(FORMAT));
  });

  test("takes the new format when it is rewritten", async () => {
    const { root, path } = thawed();
    const env = { PRAVO_STATE_KEY: FROZEN_KEY, PRAVO_STATE_NEW_KEY: "new" };
    await root.ok(`state ${name === "sealed" ? "rekey" : "seal"} --state old`, { env });
    expect(await formatsOf(path)).toEqual([FORMAT, FORMAT]);
  });
});

test("the format does not rise under an earlier release's apply, which could no longer record its outcomes", async () => {
  const { disk, open } = simulatedState();
  await apply(await open(), { a: {} });
  const earlier = await begin(await open());
  await claim(earlier, ["a"]);
  disk.cover = { ...disk.cover!, format: 1 };
  const store = await open();
  await expect(store.tag("now", 1, labels)).rejects.toMatchObject({
    kind: "locked",
    message: `an earlier release of pravo is running apply ${earlier.id}`,
  });
  await earlier.record(recorded(earlier, "a", { n: 2 }));
  await earlier.finish("applied", "");
  await store.tag("now", 1, labels);
});
