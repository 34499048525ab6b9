// The programs in docs/cue.md and docs/standard-library.md. Those in tables are taken row by row.
import { expect } from "vitest";
import { codeSpansIn, rowsUnder } from "../markdown.ts";
import type { Session } from "../session.ts";
import { trial } from "./trial.ts";

/** What the examples take for granted. */
const SURROUNDINGS = 'package main\nimport "math"\n_pi: math.Pi\n#A: s: {a: 1}\n_q: {}';

/** The value of `x` to the reference and to pravo, or "error". */
async function outcomes(root: Session, examples: string[]): Promise<unknown[]> {
  const lines = examples.map((each) => (/^[#\w]+: /.test(each) ? each : `x: ${each}`));
  root.write({ "main.cue": [SURROUNDINGS, ...lines].join("\n") });
  const results = [await root.shell('CUE_REGISTRY=none "$CUE" export'), await root.run("eval --json")];
  return results.map(({ code, stdout }) => (code === 0 ? JSON.parse(stdout).x : "error"));
}

const unknowns = rowsUnder("docs/cue.md", "Values that are not known yet").map(([cases, result]) =>
  trial(codeSpansIn(cases), async (root, ...examples) => {
    const programs = cases.includes("with") ? [examples.join("\n")] : examples;
    for (const program of programs) {
      // An attribute that is a number, and that only an apply gives.
      await root.declare(`_r: {n: made.result}
made: $random.#Resource.random_integer & {min: 1, max: 9}
let r = _r
case: {${program}}
seen: pravo.#Value & {input: case.x}`);
      const { after } = (await root.json("plan")).changes.find(({ addr }) => addr === "seen");
      const expected = result.includes("Unknown") ? { $unknown: true } : Number(codeSpansIn(result)[0]);
      expect(after.input, program).toEqual(expected);
    }
  }),
);

const AN_ERROR = /error|conflict|refused|cycle|closed, as|ambiguous|incomplete/i;

const differences = rowsUnder("docs/cue.md", "What differs from cue").flatMap(([what, ...said]) => {
  const [, programs] = /^(?:[^`]|`[^`]*`)*?: (`.*)/.exec(what) ?? [];
  if (programs === undefined) return [];
  return trial(codeSpansIn(programs), async (root, ...examples) => {
    const results = await outcomes(root, examples);
    expect(results[0]).not.toEqual(results[1]);
    expect(results.map((outcome) => outcome === "error")).toEqual(said.map((cell) => AN_ERROR.test(cell)));
  });
});

export const LANGUAGE = [
  ...unknowns,
  ...differences,
  trial(["(1|2|3) & (1|(*3|2)|2)"], async (root, choice) => {
    expect(await outcomes(root, [choice])).toEqual(["error", "error"]);
  }),
  trial(["== _|_"], async (root, test) => {
    expect(await outcomes(root, [`[_q.missing ${test}, _q ${test}]`])).toEqual([
      [true, false],
      [true, false],
    ]);
  }),
  trial(["math.Sqrt(-1)", "math.Log(0)"], async (root, ...calls) => {
    for (const call of calls)
      expect(await outcomes(root, [`"\\(${call})"`])).toEqual([
        expect.stringMatching(/NaN|Infinity/),
        "error",
      ]);
  }),
];
