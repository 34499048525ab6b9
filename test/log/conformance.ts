import { describe, expect, test } from "vitest";
import { digestOf, link, ORIGIN } from "../../src/log/chain.ts";
import { FORMAT, type Head, type Log, type StoredEvent } from "../../src/log/log.ts";

const cover = { format: FORMAT, lineage: "lineage", created: "2027-03-14T09:15:00.000Z", edition: 1 };

/** One event for each text, which is its header, its payload and its name. */
export function eventsAfter(head: Head, ...texts: string[]): StoredEvent[] {
  return texts.map((text) => {
    const linked = link(head, text, [digestOf(text)]);
    head = linked;
    return { ...linked, payloads: [Buffer.from(text)], names: [`${text}/${linked.seq}`] };
  });
}

export function write(log: Log, events: StoredEvent[], edition = 1, check = async () => {}) {
  return log.exclusively(() => log.rewrite({ cover: { ...cover, edition }, events: [events], check }));
}

export async function headOf(log: Log) {
  return (await log.tip())!.head;
}

/** What every store promises. `place` makes an empty place, and returns a way to open it any number of times. */
export function describeLog(name: string, place: () => Promise<() => Log> | (() => Log)) {
  async function created() {
    const open = await place();
    const [log, events] = [open(), eventsAfter(ORIGIN, "first")];
    await write(log, events);
    return { open, log, events, head: await headOf(log) };
  }

  describe(name, () => {
    test("has no tip until it is created", async () => {
      const log = (await place())();
      expect(await log.tip()).toBeUndefined();
      expect(await log.salvage({ deep: false })).toBeUndefined();
    });

    test("gives another reader what was appended", async () => {
      const { open, log, head } = await created();
      const events = eventsAfter(head, "alpha", "beta");
      expect(await log.append(events, head)).toBe(true);
      const other = open();
      expect(await other.tip()).toEqual({ cover, head: { seq: 3, hash: events[1]!.hash } });
      expect(await other.read(2, 3)).toEqual([...events.map(({ entry }) => entry), undefined]);
      const payloads = await other.payloads([
        [3, 0],
        [3, 1],
      ]);
      expect(payloads.map((bytes) => bytes && Buffer.from(bytes).toString())).toEqual(["beta", undefined]);
      expect(await other.find("al")).toEqual([2]);
    });

    test("lets exactly one of several writers follow a head", async () => {
      const { open, log, head } = await created();
      const writers = [log, log, open(), open()];
      const outcomes = await Promise.all(
        writers.map((each, n) => each.append(eventsAfter(head, `a${n}`, `b${n}`), head)),
      );
      expect(outcomes.filter(Boolean)).toHaveLength(1);
      expect(await headOf(log)).toMatchObject({
        hash: eventsAfter(head, ...["a", "b"].map((text) => text + outcomes.indexOf(true)))[1]!.hash,
      });
    });

    test("keeps lasting checkpoints, and only the latest of the others", async () => {
      const { log } = await created();
      const names = [
        { seq: 1, lasting: true },
        { seq: 2, lasting: false },
        { seq: 3, lasting: false },
      ];
      for (const each of names) await log.checkpoints.put(each, Uint8Array.of(each.seq));
      expect(await log.checkpoints.list()).toEqual([names[0], names[2]]);
      expect([...(await log.checkpoints.get(names[2]!))!]).toEqual([3]);
    });

    test("a rewrite replaces the events, drops the checkpoints, and stops those who read the old", async () => {
      const { open, log, events, head } = await created();
      const other = open();
      await other.tip();
      await log.checkpoints.put({ seq: 1, lasting: true }, Uint8Array.of(1));
      await write(log, [{ ...events[0]!, payloads: [Uint8Array.of(7)] }, ...eventsAfter(head, "purged")], 2);
      expect(await log.checkpoints.list()).toEqual([]);
      expect(await other.append(eventsAfter(head, "late"), head)).toBe(false);
      await expect(other.checkpoints.put({ seq: 1, lasting: true }, Uint8Array.of(1))).rejects.toMatchObject({
        code: "rewritten",
      });
      expect((await other.tip())?.cover.edition).toBe(2);
      expect([...(await other.payloads([[1, 0]]))[0]!]).toEqual([7]);
    });

    test("a rewrite that fails its check changes nothing", async () => {
      const { log, head } = await created();
      await expect(
        write(log, eventsAfter(ORIGIN, "other"), 2, () => Promise.reject(new Error("no"))),
      ).rejects.toThrow("no");
      expect(await log.tip()).toEqual({ cover, head });
    });

    test("a salvage of a whole log holds all of it", async () => {
      const { log, events, head } = await created();
      const salvage = (await log.salvage({ deep: false }))!;
      expect(salvage).toMatchObject({ cover, last: 1, expected: head, problems: [] });
      expect(await salvage.read(1, 1)).toEqual([events[0]!.entry]);
      await salvage.close();
    });
  });
}
