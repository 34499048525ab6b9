import { valueAt, type Path } from "../../model/path.ts";
import type { Block } from "../../model/schema.ts";
import { equalValues, isKnown, type ObjectValue } from "../../model/value.ts";
import { attributesAlong } from "./nested.ts";
import { sortPaths } from "./paths.ts";
import type { Violation } from "./violation.ts";

/** Of the paths for which a provider asks for a replacement, those that really change. Providers list more. */
export function replacePaths(
  block: Block,
  prior: ObjectValue,
  planned: ObjectValue,
  requested: readonly Path[],
): { paths: Path[]; violations: Violation[] } {
  const paths: Path[] = [];
  const violations: Violation[] = [];
  for (const path of sortPaths(requested)) {
    const before = valueAt(prior, path);
    const after = valueAt(planned, path);
    if (before === undefined && after === undefined) {
      violations.push({ path, message: "is said to force a replacement, yet does not exist" });
      continue;
    }
    const changes = !isKnown(after ?? null) || !equalValues(before ?? null, after ?? null);
    // A write-only value is null on both sides, so only the provider can tell.
    if (changes || attributesAlong(block, path).some(({ writeOnly }) => writeOnly)) paths.push(path);
  }
  return { paths, violations };
}
