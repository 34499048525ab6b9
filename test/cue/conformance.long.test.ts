// Scores the evaluator against a corpus of packages with the results that `cue export` gives for them. The corpus is
// not part of the project; this runs where it is at hand.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { CueError, evaluate, exportJson, loadPackage } from "../../src/cue/index.ts";
import { memoryFiles } from "../../src/cue/load/file-system.ts";

const corpus =
  process.env["PRAVO_CUE_CORPUS"] ?? resolve(import.meta.dirname, "../../../shared/cue-conformance");
const runner = resolve(corpus, "run.mjs");

/** The most checks that may fail, by group and by what goes wrong. docs/cue.md says why these do. */
const TOLERATED: Record<string, number> = {
  "core/comprehensions: accepted": 3,
  "core/cycle: accepted": 3,
  "core/cycle: refused": 1,
  "core/definitions: refused": 3,
  "core/disjunctions: accepted": 2,
  "core/eval: accepted": 1,
  "core/eval: refused": 1,
  "stdlib/encoding/openapi: refused": 7,
};

function outcomeOf(action: () => string) {
  try {
    return { code: 0, stdout: action() };
  } catch (error) {
    // Running into a limit is no way to agree with an error.
    const clean = error instanceof CueError && error.problems.every(({ code }) => code !== "limit");
    return { code: clean ? 1 : null, stderr: String(error) };
  }
}

test.skipIf(!existsSync(runner))(
  "no more of the corpus differs from cue than is known to",
  async () => {
    const { loadCases, judge } = await import(pathToFileURL(runner).href);
    const failed = new Map<string, string[]>();
    let checks = 0;
    for (const { name, group, dir = "", files, checks: expected } of loadCases()) {
      const contents = Object.entries<string>(files).map(
        ([path, text]) => [resolve("/case", path), Buffer.from(text)] as const,
      );
      const exporter = await loadPackage(resolve("/case", dir), {
        fileSystem: memoryFiles(new Map(contents)),
      })
        .then((program) => evaluate(program))
        .then(
          (evaluation) => (field?: string) => exportJson(evaluation, field),
          (error: unknown) => (): string => {
            throw error;
          },
        );
      for (const check of expected) {
        checks++;
        const verdict = judge(
          check,
          outcomeOf(() => exporter(check.field)),
        );
        if (verdict === "pass") continue;
        const kind = `${group}: ${verdict === "wrong" && check.expect === "error" ? "accepted" : verdict}`;
        failed.set(kind, [...(failed.get(kind) ?? []), `${name} ${check.field ?? ""}`]);
      }
    }
    expect(checks).toBeGreaterThan(3000);
    expect([...failed].filter(([kind, names]) => names.length > (TOLERATED[kind] ?? 0))).toEqual([]);
  },
  600_000,
);
