// The files that LevelDB keeps in a directory, told apart from any that someone has put beside them.
import { copyFileSync, linkSync, renameSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, namesIn, remove } from "../files.ts";

const DATA = /^(?:CURRENT|MANIFEST-\d{6,}|\d{6,}\.(?:log|ldb|sst|dbtmp))$/;
/** These hold no data. Opening `LOCK`, even to copy it, would release this process's lock on it. */
const HOUSEKEEPING = /^(?:LOCK|LOG|LOG\.old)$/;

export function dataFiles(directory: string): string[] {
  return namesIn(directory).filter((name) => DATA.test(name));
}

export function foreignFiles(directory: string): string[] {
  return namesIn(directory).filter((name) => !DATA.test(name) && !HOUSEKEEPING.test(name));
}

export function linkDataFiles(from: string, to: string): void {
  for (const name of dataFiles(from)) {
    try {
      linkSync(join(from, name), join(to, name));
    } catch {
      copyFileSync(join(from, name), join(to, name));
    }
  }
}

export function moveForeignFiles(from: string, to: string): void {
  for (const name of foreignFiles(from)) renameSync(join(from, name), join(to, name));
}

/** The directory stays if it holds anything else. */
export function removeDatabase(directory: string): void {
  const foreign = foreignFiles(directory);
  for (const name of namesIn(directory)) if (!foreign.includes(name)) remove(join(directory, name));
  if (foreign.length === 0) ifPresent(() => rmdirSync(directory));
}
