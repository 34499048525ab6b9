import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DRAFT, namesIn, readIfPresent, remove, replaceFile } from "./files.ts";
import type { CheckpointName } from "./log.ts";

const FILE_NAME = /^(\d{12})\.(lasting|latest)$/;

export function checkpointFileName({ seq, lasting }: CheckpointName): string {
  return `${String(seq).padStart(12, "0")}.${lasting ? "lasting" : "latest"}`;
}

export function listCheckpoints(directory: string): CheckpointName[] {
  return checkpointsAmong(namesIn(directory));
}

/** Oldest first. */
export function checkpointsAmong(fileNames: readonly string[]): CheckpointName[] {
  return fileNames.toSorted().flatMap((name) => {
    const [, seq, kind] = FILE_NAME.exec(name) ?? [];
    return seq === undefined ? [] : { seq: Number(seq), lasting: kind === "lasting" };
  });
}

export function readCheckpoint(directory: string, name: CheckpointName): Uint8Array | undefined {
  return readIfPresent(join(directory, checkpointFileName(name)));
}

export function writeCheckpoint(directory: string, name: CheckpointName, bytes: Uint8Array): void {
  mkdirSync(directory, { recursive: true });
  replaceFile(join(directory, checkpointFileName(name)), bytes);
  for (const other of listCheckpoints(directory)) {
    if (!other.lasting && other.seq < name.seq) remove(join(directory, checkpointFileName(other)));
  }
}

export function removeCheckpoints(directory: string): void {
  for (const name of namesIn(directory)) {
    if (FILE_NAME.test(name) || name.endsWith(DRAFT)) remove(join(directory, name));
  }
}
