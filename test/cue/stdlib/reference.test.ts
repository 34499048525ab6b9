// A fixture holds pairs of lines: an expression, then what cue gives for it, as JSON or from its error's first line.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { describe, expect, test } from "vitest";
import { evaluate, exportJson } from "../../../src/cue/index.ts";
import { loadSources } from "../../../src/cue/load/load.ts";
import { builtinPaths } from "../../../src/cue/stdlib/registry.ts";
import { SourceFile } from "../../../src/cue/syntax/source.ts";
import { referenceCue } from "../../support/tools.ts";

const cue = await referenceCue();
const fixtures = new URL("fixtures/", import.meta.url);
const ERROR = "error: ";

function withImports(body) {
  const used = builtinPaths.filter((path) => new RegExp(`\\b${path.split("/").at(-1)}\\.[A-Z]`).test(body));
  return [...used.map((path) => `import "${path}"`), body].join("\n");
}

async function marshal(expression) {
  const source = new SourceFile("in.cue", withImports(`value: ${expression}\ntext: json.Marshal(value)`));
  return JSON.parse(exportJson(await evaluate(loadSources([source])))).text;
}

describe.each(readdirSync(fixtures))("%s", (name) => {
  const cases = readFileSync(new URL(name, fixtures), "utf8")
    .trim()
    .split("\n\n")
    .map((pair) => pair.split("\n"));

  test.each(cases)("%s", async (expression, expected) => {
    if (expected.startsWith(ERROR))
      await expect(marshal(expression)).rejects.toThrow(expected.slice(ERROR.length));
    else expect(await marshal(expression)).toBe(expected);
  });

  test.skipIf(!cue)("is what cue gives", () => {
    const attempts = cases.map(
      ([expression]) => `(*{value: ${expression}, text: json.Marshal(value)} | {text: "${ERROR}"}).text,`,
    );
    const printed = execFileSync(cue, ["export", "cue:", "-"], {
      env: { CUE_REGISTRY: "none", HOME: tmpdir() },
      input: withImports(`[\n${attempts.join("\n")}\n]`),
      encoding: "utf8",
    });
    expect(JSON.parse(printed)).toEqual(
      cases.map(([, expected]) => (expected.startsWith(ERROR) ? ERROR : expected)),
    );
  });
});
