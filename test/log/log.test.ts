import {
  chmodSync,
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ORIGIN } from "../../src/log/chain.ts";
import { LevelLog, type LevelLogOptions } from "../../src/log/level/level-log.ts";
import { thisRunner } from "../../src/log/runner.ts";
import { filesIn, scratchDirectory } from "../state/support.ts";
import { describeLog, eventsAfter, headOf, write } from "./conformance.ts";
import { MemoryDisk } from "./memory-log.ts";

function opener(path: string) {
  return (options?: LevelLogOptions) => {
    const log = new LevelLog(path, options);
    onTestFinished(() => log.release());
    return log;
  };
}

describeLog("the log in LevelDB", () => opener(join(scratchDirectory(), "state")));
describeLog("the log in memory", () => {
  const disk = new MemoryDisk();
  return () => disk.open();
});

describe("around LevelDB", () => {
  async function twoEvents() {
    const path = join(scratchDirectory(), "state");
    const open = opener(path);
    const log = open();
    await write(log, eventsAfter(ORIGIN, "first"));
    const first = await headOf(log);
    const staleMeta = readFileSync(join(path, "meta.json"));
    await log.append(eventsAfter(first, "second"), first);
    const head = await headOf(log);
    await log.release();
    const file = (pattern: RegExp) =>
      join(
        path,
        "log",
        readdirSync(join(path, "log")).find((name) => pattern.test(name))!,
      );
    return { path, open, head, staleMeta, file };
  }
  const essentials = (path: string) => filesIn(path, (name) => !/LOG|LOCK/.test(name));

  test.each([/\.log$/, /^MANIFEST/, /^CURRENT/])(
    "opening with %s cut short is refused, and destroys nothing",
    async (pattern) => {
      const { path, open, file } = await twoEvents();
      truncateSync(file(pattern), 10);
      const before = essentials(path);
      const log = open();
      await expect(log.tip()).rejects.toMatchObject({ code: "damaged" });
      await log.release();
      expect(essentials(path)).toEqual(before);
    },
  );

  test("a log that is gone is damage, not an empty state", async () => {
    const { path, open } = await twoEvents();
    rmSync(join(path, "log"), { recursive: true });
    await expect(open().tip()).rejects.toMatchObject({ code: "damaged", message: "log/ is missing" });
    expect(existsSync(join(path, "log"))).toBe(false);
  });

  test("a log does not move in with other files", async () => {
    const path = scratchDirectory();
    writeFileSync(join(path, "main.cue"), "");
    await expect(async () => write(opener(path)(), eventsAfter(ORIGIN, "first"))).rejects.toThrow("main.cue");
    expect(readdirSync(path)).toEqual(["main.cue"]);
  });

  test("a log that is longer than meta.json says is whole", async () => {
    const { path, open, head, staleMeta } = await twoEvents();
    writeFileSync(join(path, "meta.json"), staleMeta);
    expect(await headOf(open())).toEqual(head);
  });

  test("meta.json follows each append, and leaves a linked snapshot of itself alone", async () => {
    const { path, open } = await twoEvents();
    const [meta, snapshot] = [join(path, "meta.json"), join(scratchDirectory(), "meta.json")];
    const headIn = (file: string) => JSON.parse(readFileSync(file, "utf8")).head;
    linkSync(meta, snapshot);
    const log = open();
    // The tenth is the first whose number is longer.
    for (let head = await headOf(log); head.seq < 11; head = await headOf(log)) {
      expect(headIn(meta)).toEqual(head);
      await log.append(eventsAfter(head, "more"), head);
    }
    expect([headIn(meta).seq, headIn(snapshot).seq]).toEqual([11, 2]);
  });

  test("a swap that was cut off is completed by the next to open the log", async () => {
    const { path, open } = await twoEvents();
    const other = join(scratchDirectory(), "state");
    const log = opener(other)();
    await write(log, eventsAfter(ORIGIN, "rewritten"), 2);
    await log.release();
    cpSync(join(other, "log"), join(path, "log.ready"), { recursive: true });
    renameSync(join(path, "log"), join(path, "log.trash~pravo"));
    expect(await open().tip()).toMatchObject({ cover: { edition: 2 }, head: { seq: 1 } });
    expect(readdirSync(path).filter((name) => name.startsWith("log"))).toEqual(["log"]);
  });

  test("a waiter passes a dead holder, and times out naming a live one", async () => {
    const { path, open, head } = await twoEvents();
    mkdirSync(join(path, "queue"), { recursive: true });
    writeFileSync(join(path, "queue/1"), `${JSON.stringify({ ...thisRunner(), pid: 2 ** 22 + 1 })}\n`);
    const holder = open();
    expect(await headOf(holder)).toEqual(head);
    await holder.exclusively(async () => {
      const message = expect.stringContaining(`process ${process.pid} on`);
      await expect(open({ timeoutMs: 20 }).tip()).rejects.toMatchObject({ code: "busy", message });
    });
  });

  test("a ticket of a process that cannot be identified is not void for its date or its process id", async () => {
    const { path, open } = await twoEvents();
    const ticket = join(path, "queue/9");
    writeFileSync(ticket, `${JSON.stringify({ machine: "another", pid: 2 ** 22 + 1 })}\n`);
    utimesSync(ticket, 0, 0);
    await expect(open({ timeoutMs: 20 }).tip()).rejects.toMatchObject({ code: "busy" });
  });

  test("a busy writer gives way to a waiter", async () => {
    const { open } = await twoEvents();
    const writer = open();
    let head = await headOf(writer);
    let seen: unknown;
    const reading = open()
      .tip()
      .then((tip) => (seen = tip));
    while (!seen) {
      const events = eventsAfter(head, "more");
      expect(await writer.append(events, head)).toBe(true);
      head = events[0]!;
    }
    expect((await reading)?.head.seq).toBeGreaterThan(2);
  });

  test("many short runs leave few files", async () => {
    const { path, open } = await twoEvents();
    const log = open();
    for (let run = 0; run < 40; run++) {
      const head = await headOf(log);
      await log.append(eventsAfter(head, "run"), head);
      await log.release();
    }
    expect(readdirSync(join(path, "log")).filter((name) => name.endsWith(".ldb")).length).toBeLessThan(14);
  });

  test("a read-only directory is read from a copy", async () => {
    const { path, open, head } = await twoEvents();
    const folders = [path, join(path, "log"), join(path, "queue")];
    const before = filesIn(path);
    for (const name of Object.keys(before)) chmodSync(join(path, name), 0o444);
    for (const folder of [dirname(path), ...folders]) chmodSync(folder, 0o555);
    // No mode keeps the superuser out.
    const isRoot = process.geteuid?.() === 0;
    if (isRoot) process.seteuid!(65534);
    try {
      const log = open();
      expect(await headOf(log)).toEqual(head);
      await expect(log.append(eventsAfter(head, "third"), head)).rejects.toMatchObject({ code: "EACCES" });
      expect(filesIn(path)).toEqual(before);
    } finally {
      if (isRoot) process.seteuid!(0);
      for (const folder of [dirname(path), ...folders]) chmodSync(folder, 0o700);
    }
  });
});
