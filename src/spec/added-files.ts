// The files that would be part of an earlier apply's specification today, though that apply did not have them.
import { resolve } from "node:path";
import { disk, memoryFiles, overlaid } from "../cue/load/file-system.ts";
import { filesRead } from "../cue/load/load.ts";
import { unlessRefused } from "../model/diagnostic.ts";
import type { Sources } from "../model/sources.ts";
import { isGenerated } from "./generate/names.ts";
import { workingFiles } from "./root-files.ts";

/** Those of the root's own package, of the packages that it imported then, and of the globs that they embedded. */
export async function addedFiles(directory: string, { files, switches }: Sources): Promise<string[]> {
  const own = (await unlessRefused(workingFiles(directory))) ?? [];
  const recorded = memoryFiles(new Map([...files].map(([name, bytes]) => [resolve(directory, name), bytes])));
  // A new file of the root may import what other roots need, and is no reason to count that as added.
  const hidden = new Set(own.map((name) => resolve(directory, name)));
  const fileSystem = overlaid(recorded, {
    ...disk,
    list: (path) => disk.list(path)?.filter(({ name }) => !hidden.has(resolve(path, name))),
  });
  const read = await filesRead(directory, { fileSystem, switches: new Set(switches) });
  return [...new Set([...own, ...read])].filter((name) => !files.has(name) && !isGenerated(name));
}
