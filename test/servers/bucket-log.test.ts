// The log in a bucket, against MinIO.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PutBucketVersioningCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { BucketLog, type BucketLogOptions } from "../../src/log/bucket/bucket-log.ts";
import { keyOf, LOG } from "../../src/log/bucket/layout.ts";
import { ORIGIN } from "../../src/log/chain.ts";
import { describeLog, eventsAfter, headOf, write } from "../log/conformance.ts";
import { scratchDirectory } from "../state/support.ts";
import { Minio, minioProgram, objectsAt, Proxy, type Fault, type Place } from "../support/minio.ts";

const program = await minioProgram();

describe.skipIf(!program)("MinIO", () => {
  const minio = new Minio();
  beforeAll(() => minio.start(program!));
  afterAll(() => minio.stop());

  const open = (place: Place, options?: Partial<BucketLogOptions>) =>
    new BucketLog(place, { setting: "state", replica: scratchDirectory(), ...options });

  describeLog("the log in a bucket", async () => {
    const place = await minio.newBucket();
    return () => open(place);
  });

  async function created() {
    const [place, proxy, replica] = [await minio.newBucket(), await Proxy.before(minio), scratchDirectory()];
    onTestFinished(() => proxy.stop());
    const log = open(proxy.to(place), { replica });
    const events = eventsAfter(ORIGIN, "first");
    await write(log, events);
    const append = async (...texts: string[]) => {
      for (const text of texts) {
        const added = eventsAfter(events.at(-1)!, text);
        expect(await log.append(added, events.at(-1)!)).toBe(true);
        events.push(...added);
      }
    };
    return { place, proxy, replica, log, events, append };
  }

  test.each<Fault>(["lose-answer", "drop", 409, 429, 500, 503])(
    "an append gets over %s, and is written once",
    async (fault) => {
      const { place, proxy, events, append } = await created();
      let left = 2;
      proxy.fault = ({ method }) => (method === "PUT" && left-- > 0 ? fault : undefined);
      await append("second", "third");
      expect(left).toBeLessThan(0);
      expect(await open(place).read(1, 4)).toEqual([...events.map(({ entry }) => entry), undefined]);
    },
  );

  test("a connection that the store has closed costs no attempt", async () => {
    const { place, proxy, events } = await created();
    const seen = new Set<string>();
    proxy.fault = ({ method, url }) => (seen.size < seen.add(`${method} ${url}`).size ? "drop" : undefined);
    const log = open(proxy.to(place), { attempts: 1 });
    expect(await log.append(eventsAfter(events[0]!, "second"), events[0]!)).toBe(true);
    proxy.fault = () => "drop";
    await expect(log.tip()).rejects.toMatchObject({ code: "unreachable" });
  });

  test("a writer whose request was lost does not take another's equal events for its own", async () => {
    const { place, proxy, log, events } = await created();
    const same = eventsAfter(events[0]!, "same");
    proxy.fault = async () => {
      proxy.fault = () => undefined;
      expect(await open(place).append(same, events[0]!)).toBe(true);
      return "drop";
    };
    expect(await log.append(same, events[0]!)).toBe(false);
  });

  test("a store that ignores the condition is refused before a log is written", async () => {
    const [place, proxy] = [await minio.newBucket(), await Proxy.before(minio)];
    onTestFinished(() => proxy.stop());
    proxy.fault = () => "unconditional";
    await expect(write(open(proxy.to(place)), eventsAfter(ORIGIN, "first"))).rejects.toThrow(
      "conditional writes",
    );
    expect((await objectsAt(place).list("")).map(({ key }) => key)).toEqual(["probe"]);
  });

  test("a writer that never rests lets in one that has to catch up first", async () => {
    const { place, proxy, log } = await created();
    proxy.delayMs = 30;
    const other = open(proxy.to(place));
    let isIn = false;
    const busy = async () => {
      for (let head = await headOf(log); !isIn;) {
        const events = eventsAfter(head, "busy");
        head = (await log.append(events, head)) ? events[0]! : await headOf(log);
      }
    };
    const patient = async () => {
      while (!isIn) {
        const head = await headOf(other);
        isIn = await other.append(eventsAfter(head, "patient"), head);
      }
    };
    await Promise.all([busy(), patient()]);
    expect(await open(place).find("patient")).toHaveLength(1);
  });

  test("the clock is the store's", async () => {
    const { proxy, log } = await created();
    proxy.aheadMs = 600_000;
    await log.tip();
    expect(log.now() - Date.now()).toBeGreaterThan(500_000);
  });

  test("listings are followed to their end", async () => {
    const objects = objectsAt(await minio.newBucket());
    const keys = Array.from({ length: 1005 }, (_, index) => keyOf(LOG, 1005 - index));
    await Promise.all(keys.map((key) => objects.put(key, new Uint8Array())));
    expect((await objects.list(LOG)).map(({ key }) => key)).toEqual(keys);
    expect((await objects.list(LOG, { after: keys[1], most: 1001 })).map(({ key }) => key)).toEqual(
      keys.slice(2, 1003),
    );
  });

  test("a damaged replica is fetched again, and one that cannot be written is done without", async () => {
    const { proxy, place, replica, events, append } = await created();
    await append("second", "third");
    for (const entry of readdirSync(replica, { recursive: true, withFileTypes: true }))
      if (entry.isFile()) writeFileSync(join(entry.parentPath, entry.name), "junk");
    const entries = events.map(({ entry }) => entry);
    expect(await open(proxy.to(place), { replica }).read(1, 3)).toEqual(entries);
    rmSync(replica, { recursive: true });
    writeFileSync(replica, "in the way");
    expect(await open(proxy.to(place), { replica }).read(1, 3)).toEqual(entries);
  });

  test("a log that has lost an object, or its end, is damaged", async () => {
    const { place, log, append } = await created();
    await append("second", "third", "fourth");
    await objectsAt(place).delete(keyOf(LOG, 2));
    await expect(open(place).read(1, 4)).rejects.toMatchObject({
      code: "damaged",
      message: "event 2 is missing",
    });
    await objectsAt(place).delete(keyOf(LOG, 4));
    await expect(log.tip()).rejects.toThrow("event 4 is missing: the log had reached event 4");
  });

  test("a writer that slept through appends and a rewrite cannot append", async () => {
    const { place, log, events, append } = await created();
    const sleeper = open(place);
    const head = await headOf(sleeper);
    await append("second", "third");
    await write(log, [...events, ...eventsAfter(events.at(-1)!, "purged")], 2);
    expect(await sleeper.append(eventsAfter(head, "late"), head)).toBe(false);
    expect((await headOf(sleeper)).seq).toBe(4);
  });

  test("a writer whose answer was lost finds its events in a rewrite that followed", async () => {
    const { place, proxy, log, events } = await created();
    const mine = eventsAfter(events[0]!, "mine");
    proxy.fault = () => {
      proxy.fault = async () => {
        proxy.fault = () => undefined;
        const rewriter = open(place);
        await rewriter.tip();
        await write(rewriter, [...events, ...mine, ...eventsAfter(mine[0]!, "purged")], 2);
        return undefined;
      };
      return "lose-answer";
    };
    expect(await log.append(mine, events[0]!)).toBe(true);
    expect((await headOf(log)).seq).toBe(3);
  });

  test("a rewrite gives way to an append that came first, and leaves nothing behind", async () => {
    const { place, log, events } = await created();
    const theirs = eventsAfter(events[0]!, "theirs");
    const overtake = async () => expect(await open(place).append(theirs, events[0]!)).toBe(true);
    const before = await objectsAt(place).list("editions/");
    await expect(
      write(log, [...events, ...eventsAfter(events[0]!, "purged")], 2, overtake),
    ).rejects.toMatchObject({
      code: "rewritten",
    });
    expect(await headOf(log)).toEqual({ seq: 2, hash: theirs[0]!.hash });
    expect(await objectsAt(place).list("editions/")).toEqual(before);
  });

  test("an erasure that was cut off is finished by the next writer", async () => {
    const { place, proxy, events, append } = await created();
    await append("hunter2");
    const erased = [events[0]!, { ...events[1]!, payloads: [] }, ...eventsAfter(events[1]!, "purged")];
    const rewriter = open(proxy.to(place), { attempts: 1 });
    await rewriter.tip();
    proxy.fault = ({ method }, body) => (method === "PUT" && body.length === 0 ? 503 : undefined);
    await expect(write(rewriter, erased, 2)).rejects.toThrow("it answers 503");
    const old = () => objectsAt(place).get(keyOf(LOG, 2));
    expect(String(await old())).toContain("hunter2");
    expect(await open(place).append(eventsAfter(erased[2]!, "next"), erased[2]!)).toBe(true);
    expect(await old()).toHaveLength(0);
  });

  test("a rewrite in a versioned bucket warns", async () => {
    const place = await minio.newBucket();
    const VersioningConfiguration = { Status: "Enabled" } as const;
    await minio.client.send(
      new PutBucketVersioningCommand({ Bucket: place.bucket, VersioningConfiguration }),
    );
    const warnings: string[] = [];
    const log = open(place, { onWarning: (message) => warnings.push(message) });
    await write(log, eventsAfter(ORIGIN, "first"));
    expect(warnings).toEqual([]);
    await write(log, eventsAfter(ORIGIN, "first", "purged"), 2);
    expect(warnings).toEqual([expect.stringContaining("versioned")]);
  });
});
