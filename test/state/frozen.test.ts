import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FOLDS_PAYLOADS } from "../../src/state/format.ts";
import { apply, contents } from "./facts.ts";
import { accountOf, FROZEN_KEY } from "./frozen.ts";
import { scratchState } from "./support.ts";

// These states were written by the first release. If a test here fails, users' states no longer open: mend the
// code, never the snapshot. Fields may be added to what is reported, but none may change.
const FROZEN = join(import.meta.dirname, "../../snapshots/format-1");

describe.each(["plain", "sealed"])("the frozen %s state of format 1", (name) => {
  const expected = JSON.parse(readFileSync(join(FROZEN, `${name}.json`), "utf8"));
  function thawed() {
    const state = scratchState({ env: name === "sealed" ? { PRAVO_STATE_KEY: FROZEN_KEY } : {} });
    cpSync(join(FROZEN, name), state.path, { recursive: true });
    return state;
  }

  test("replays to what was recorded, from its log alone", async () => {
    const { path, open } = thawed();
    for (const cache of [
      "checkpoints",
      "resources",
      "txn",
      "meta.json",
      "outputs.json",
      ".projected",
      ".recovery",
    ]) {
      rmSync(join(path, cache), { recursive: true });
    }
    expect(await accountOf(await open())).toMatchObject(expected);
  });

  test("verifies with its caches, and takes a new apply", async () => {
    const store = await thawed().open();
    expect(await store.verify()).toMatchObject({
      events: expected.events.length,
      checkpoints: 1,
      missing: [],
    });
    await apply(store, { key: { secret: "new" } });
    expect(contents(await store.current())).toMatchObject({
      key: { secret: "new" },
      "app.web": { id: "web-1" },
    });
    await store.verify();
  });

  test("has every type of event", () => {
    const types = new Set(expected.events.map(({ type }: { type: string }) => type));
    const absent = Object.keys(FOLDS_PAYLOADS).filter((type) => !types.has(type));
    expect(absent).toEqual(name === "sealed" ? [] : ["StateSealed", "KeyChanged"]);
  });
});
