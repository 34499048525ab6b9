// The files that LevelDB keeps in a directory, told apart from any that someone has put beside them.
import { copyFileSync, linkSync, renameSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, namesIn, remove } from "../files.ts";

/** LevelDB pads its numbers to six digits, and would need ten million files to reach the eight of a date. */
const DATA = /^(?:CURRENT|MANIFEST-\d{6,7}|\d{6,7}\.(?:log|ldb|sst|dbtmp))$/;
/** Opening a database deletes any file of this form that it has no use for. */
const NUMBERED = /^(?:MANIFEST-\d+|\d+\.(?:log|ldb|sst|dbtmp))$/;
/** These hold no data. Opening `LOCK`, even to copy it, would release this process's lock on it. */
const HOUSEKEEPING = /^(?:LOCK|LOG|LOG\.old)$/;

export function dataFiles(directory: string): string[] {
  return namesIn(directory).filter((name) => DATA.test(name));
}

export function foreignFiles(directory: string): string[] {
  return namesIn(directory).filter((name) => !DATA.test(name) && !HOUSEKEEPING.test(name));
}

/** A stranger's file that LevelDB would take for its own, such as `20270314.log`. */
export function endangeredFile(directory: string): string | undefined {
  return namesIn(directory).find((name) => NUMBERED.test(name) && !DATA.test(name));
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
