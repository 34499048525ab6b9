import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ProgressDisplay } from "../../commands/frame/display.ts";
import { liveLines } from "../../src/render/progress.ts";
import { paint, paintLines } from "../../src/render/text.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function display(isTerminal: boolean) {
  const channel = {
    isTerminal,
    colour: false,
    size: { columns: 80, rows: 24 },
    text: "",
    write: (text) => (channel.text += text),
  };
  /** What is left on the screen once the moves of the cursor are carried out. */
  const screen = () =>
    channel.text.split("\u001b[J").reduce((shown, part) => {
      const [text, rows] = part.split("\u001b[");
      const lines = (shown + text).split(/^/m);
      return (rows ? lines.slice(0, -Number.parseInt(rows)) : lines).join("");
    }, "");
  return { progress: new ProgressDisplay(channel), screen };
}

test("in a pipe, a replacement prints its halves, with a reminder every ten seconds", () => {
  const { progress, screen } = display(false);
  const step = { kind: "replace", address: "db" };
  progress.report({ ...step, phase: "start", part: "destroy", id: "old\nforged" });
  vi.advanceTimersByTime(12_000);
  progress.report({ ...step, phase: "start", part: "create" });
  vi.advanceTimersByTime(9000);
  progress.report({ ...step, phase: "done", id: "new", elapsedMs: 65_000 });
  vi.advanceTimersByTime(60_000);
  expect(screen().split("\n")).toEqual([
    "db: Destroying... [id=old\\nforged]",
    "db: Still destroying... [10s elapsed]",
    "db: Creating replacement...",
    "db: Still creating replacement... [20s elapsed]",
    "db: Replacement complete after 1m5s [id=new]",
    "",
  ]);
});

test("on a terminal, running work is shown below what stays and leaves no trace", () => {
  const { progress, screen } = display(true);
  progress.report({ kind: "apply", phase: "start", total: 2 });
  for (const address of ["a", "b"]) progress.report({ kind: "create", phase: "start", address });
  vi.advanceTimersByTime(1000);
  progress.report({ kind: "create", phase: "done", address: "a", elapsedMs: 1000 });
  vi.advanceTimersByTime(11_000);
  const lasting = "a: Creating...\nb: Creating...\na: Creation complete after 1s\n";
  expect(screen()).toBe(`${lasting}⠋ b: Creating... 12s\n  1/2 done\n`);
  progress.settle();
  expect(screen()).toBe(lasting);
});

test("running work fits a small terminal", () => {
  const step = { kind: "create", phase: "start", address: `${"group.".repeat(20)}web` };
  const lines = liveLines(
    { running: Array.from({ length: 30 }, () => ({ step, elapsedMs: 0 })) },
    { columns: 30, rows: 8 },
  );
  expect(lines.length).toBeLessThan(8);
  expect(Math.max(...lines.map((line) => paint(line).length))).toBeLessThan(30);
  expect(paintLines(lines)).toMatch(/web: Creating\.\.\. 0s\n {2}26 more running\n$/);
});
