import { expect, test } from "vitest";
import { newestFirst, parseConstraints } from "../../src/provider/install/version.ts";

const RELEASES = [
  "0.9.0",
  "1.0.0",
  "1.0.4",
  "1.0.10",
  "1.1.0",
  "1.10.0",
  "2.0.0-rc.1",
  "2.0.0",
  "2.1.0-beta",
];

test.each([
  [undefined, "2.0.0"],
  ["", "2.0.0"],
  ["1.0", "1.0.0"],
  ["= 1.0.4", "1.0.4"],
  ["~> 1.0.4", "1.0.10"],
  ["~> 1.0", "1.10.0"],
  ["~>1", "1.10.0"],
  ["~> 0.9", "0.9.0"],
  [">= 1.0, < 2.0", "1.10.0"],
  ["<= 1.1, != 1.1.0", "1.0.10"],
  ["> 2.0.0", undefined],
  ["2.0.0-rc.1", "2.0.0-rc.1"],
  [">= 2.1.0-alpha", undefined],
])("%j chooses %s", (constraints, expected) => {
  expect(newestFirst(RELEASES).find(parseConstraints(constraints, "p"))).toBe(expected);
});

test.each(["^1.0", "v1.0.0", ">= 1.0 < 2.0", "1.0,", "=> 1", "1.2.3.4", "latest"])(
  "%j is refused",
  (text) => {
    expect(() => parseConstraints(text, "p")).toThrow(`p: "${text}" is not a version constraint`);
  },
);

test("prereleases are ordered as Semantic Versioning says, and other names are dropped", () => {
  const order = ["", "-rc.1", "-beta.11", "-beta.2", "-beta", "-alpha.beta", "-alpha.1", "-alpha"].map(
    (suffix) => `1.0.0${suffix}`,
  );
  expect(newestFirst([...order.toReversed(), "../1.0.0", "1.0", "index.json"])).toEqual(order);
});
