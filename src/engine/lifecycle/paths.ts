import type { Path } from "../../model/path.ts";

/** Without repeats, and each path directly before those below it. */
export function sortPaths(paths: readonly Path[]): Path[] {
  return [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()].sort(comparePaths);
}

function comparePaths(left: Path, right: Path): number {
  for (const [index, step] of left.entries()) {
    const other = right[index];
    if (other === undefined) break;
    if (typeof step !== typeof other) return typeof step === "number" ? -1 : 1;
    if (step !== other) return step < other ? -1 : 1;
  }
  return left.length - right.length;
}
