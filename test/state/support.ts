import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { onTestFinished } from "vitest";
import { openState, type StateOptions } from "../../src/state/open.ts";
import { MemoryDisk } from "../log/memory-log.ts";

export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "pravo-state-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** A state directory that does not exist yet, and a way to open stores on it that close with the test. */
export function scratchState(defaults: Partial<StateOptions> = {}) {
  const path = join(scratchDirectory(), "pravo.state");
  const open = async (options: Partial<StateOptions> = {}) => {
    const store = await openState({ path }, { env: {}, ...defaults, ...options });
    onTestFinished(() => store.close());
    return store;
  };
  return { path, open };
}

/** Every file under a directory, by its relative path. */
export function filesIn(directory: string, keep = (_path: string) => true) {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries.map((entry) => relative(directory, join(entry.parentPath, entry.name))).filter(keep);
  return Object.fromEntries(
    paths.sort().map((path) => [path, readFileSync(join(directory, path), "latin1")]),
  );
}

export const outsideLog = (path: string) => !path.startsWith("log/");

/** Stores on a log in memory, with a clock that the test moves. Each stands for a process on another machine. */
export function simulatedState() {
  const disk = new MemoryDisk();
  const { path, open } = scratchState({ isAlive: () => undefined });
  return {
    disk,
    path,
    open: (options: Partial<StateOptions> = {}) => open({ log: disk.open(), ...options }),
  };
}
