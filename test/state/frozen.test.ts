import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FORMAT } from "../../src/log/log.ts";
import { FOLDS_PAYLOADS } from "../../src/state/format.ts";
import { apply, contents } from "./facts.ts";
import { accountOf, FROZEN_KEY } from "./frozen.ts";
import { scratchState } from "./support.ts";

// Each state was written by the release that introduced its format. If a test here fails, users' states no longer open: mend the
// code, never the snapshot. Fields may be added to what is reported, but none may change.
const STATES = Array.from({ length: FORMAT }, (_, index) =>
  ["plain", "sealed"].map((name) => [name, index + 1] as const),
).flat();

describe.each(STATES)("the frozen %s state of format %i", (name, format) => {
  const FROZEN = join(import.meta.dirname, `../../snapshots/format-${format}`);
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
