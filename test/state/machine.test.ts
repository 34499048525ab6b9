// A store that is asked for its state machine again and again, as by the viewer.
import { expect, test, vi } from "vitest";
import { apply, at, begin, labels, recorded, started } from "./facts.ts";
import { simulatedState } from "./support.ts";

test("it answers as a new store does, through runs side by side, a failed read and a purge", async () => {
  const { disk, open } = simulatedState();
  const log = disk.open();
  const [writer, watcher] = [await open(), await open({ log })];
  const agrees = async (transitions: number) => {
    const machine = await (await open()).machine();
    expect(machine.transitions).toHaveLength(transitions);
    expect(await Promise.all([watcher.machine(), watcher.machine()])).toEqual([machine, machine]);
  };
  await agrees(0);
  await apply(writer, { a: { n: 1 } });
  await agrees(1);
  const slow = await begin(await open());
  await slow.record(started("b"), recorded(slow, "b", {}));
  await agrees(2);
  await apply(writer, { a: { n: 2 } });
  await agrees(2);
  await slow.record(started("c"), recorded(slow, "c", {}));
  await slow.finish("applied", "");
  await agrees(3);

  await apply(writer, { a: { n: 1 }, b: null, c: null });
  await watcher.current();
  const payloads = log.payloads.bind(log);
  vi.spyOn(log, "payloads").mockImplementationOnce(payloads).mockRejectedValueOnce(new Error("unreadable"));
  await expect(watcher.machine()).rejects.toThrow("unreadable");
  await agrees(4);
  expect((await watcher.machine()).states[1]).toMatchObject({ visits: 2, current: true });

  await writer.purge(at("a"), await writer.resolve("head"), labels);
  await agrees(4);
  expect((await watcher.machine()).states[1]).toMatchObject({ visits: 1, current: false });
});

test("of the events that it has been through, it reads only the one that holds the unchanged sources", async () => {
  const { disk, open } = simulatedState();
  const log = disk.open();
  const [writer, watcher] = [await open(), await open({ log })];
  for (const n of [1, 2, 3]) await apply(writer, { a: { n } });
  await watcher.machine();
  const known = disk.events.length;
  await apply(writer, { a: { n: 4 } });
  await watcher.current();
  const read = vi.spyOn(log, "read");
  expect((await watcher.machine()).transitions).toHaveLength(4);
  const again = read.mock.calls.flatMap(([from, count]) =>
    disk.events.slice(0, known).splice(from - 1, count),
  );
  expect(again.map(({ entry }) => entry)).toEqual([expect.stringContaining('"ApplyBegun"')]);
});
