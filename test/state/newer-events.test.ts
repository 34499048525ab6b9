import { expect, test } from "vitest";
import { link } from "../../src/log/chain.ts";
import { LevelLog } from "../../src/log/level/level-log.ts";
import { EVENT_VERSION } from "../../src/state/format.ts";
import { apply, begin, labels } from "./facts.ts";
import { scratchState } from "./support.ts";

test.each([
  { type: "ObjectArchived", v: 1 },
  { type: "TagSet", v: EVENT_VERSION + 1 },
])("a later release's $type of version $v is refused, and no repair drops it", async (kind) => {
  const { path, open } = scratchState();
  await apply(await open(), { a: {} });
  const log = new LevelLog(path);
  const { head } = (await log.tip())!;
  const event = link(head, JSON.stringify({ seq: head.seq + 1, ...kind }), []);
  await log.append([{ ...event, payloads: [], names: [] }], head);
  await log.release();

  const store = await open();
  for (const call of [() => store.current(), () => begin(store), () => store.repair(labels)]) {
    await expect(call()).rejects.toMatchObject({ message: expect.stringContaining("newer pravo") });
  }
  expect((await log.tip())?.head).toEqual({ seq: event.seq, hash: event.hash });
  await log.release();
});
