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

/** The checks that fail, and how. docs/cue.md says why. One that comes to pass is taken off the list. */
const TOLERATED = [
  "core/comprehensions/issue3929 -e full: accepted",
  "core/comprehensions/issue3929 -e reduced: accepted",
  "core/comprehensions/issue3929: accepted",
  "core/cycle/compbottomnofinal -e medium: refused",
  "core/cycle/constraints~error:brokenRing.t1 -e brokenRing: accepted",
  "core/cycle/freeze~error:comprehension.moreSpecific -e comprehension: accepted",
  "core/cycle/freeze~error:comprehension.t3 -e comprehension: accepted",
  "core/definitions/dynamic -e chained: refused",
  "core/definitions/dynamic -e x: refused",
  "core/definitions/dynamic: refused",
  "core/disjunctions/issue3857 -e issue3851: accepted",
  "core/disjunctions/issue3857: accepted",
  "core/eval/nonrooted~ok: refused",
  "core/eval/sharing~error:issue3903.noshare -e issue3903: accepted",
  "stdlib/encoding/openapi/gen/basic -e basic: refused",
  "stdlib/encoding/openapi/gen/collections -e collections: refused",
  "stdlib/encoding/openapi/gen/enums -e enums: refused",
  "stdlib/encoding/openapi/gen/minimal -e minimal: refused",
  "stdlib/encoding/openapi/gen/nested -e nested: refused",
  "stdlib/encoding/openapi/gen/optional -e optional: refused",
  "stdlib/encoding/openapi/gen/selfContained -e selfContained: refused",
];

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
  "the corpus differs from cue only where it is known to",
  async () => {
    const { loadCases, judge } = await import(pathToFileURL(runner).href);
    const failed: string[] = [];
    let checks = 0;
    for (const { name, dir = "", files, checks: expected } of loadCases()) {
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
        const how = verdict === "wrong" && check.expect === "error" ? "accepted" : verdict;
        failed.push(`${name}${check.field === undefined ? "" : ` -e ${check.field}`}: ${how}`);
      }
    }
    expect(checks).toBeGreaterThan(3000);
    expect(failed.sort()).toEqual(TOLERATED);
  },
  600_000,
);
