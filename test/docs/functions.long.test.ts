// Holds the table of functions in docs/from-opentofu.md to OpenTofu's own results.
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { referenceTofu } from "../support/tools.ts";
import { codeSpansIn, pages } from "./markdown.ts";

const tofu = await referenceTofu();

/** The page says that CUE does not sort keys, so these are in order. */
const VARIABLES = {
  s: "api-42é",
  t: "api",
  n: 5,
  x: 2.5,
  a: ["web", "", "api", "web"],
  b: ["one", "two", "three", "four"],
  m: { owner: "ops", tier: "gold" },
  o: { tier: "free", zone: "north" },
  c: false,
  p: "10.0.0.0/16",
};

const PACKAGES =
  "crypto/md5 crypto/sha256 encoding/base64 encoding/hex encoding/json encoding/yaml list math path pravo.dev/cidr regexp strconv strings";

function pairs(): string[][] {
  const { prose } = pages.find(({ path }) => path === "docs/from-opentofu.md")!;
  const [section] = /^## Functions$[^]*?(?=^#)/m.exec(prose)!;
  return section.match(/^\| `.*/gm)!.flatMap((row) => {
    const [hcl, cue] = row.split(" | ").map(codeSpansIn);
    expect(cue, row).toHaveLength(hcl.length);
    return hcl.map((expression, index) => [expression, cue[index]]);
  });
}

test.skipIf(!tofu)("each CUE expression gives what its HCL does", async () => {
  const all = pairs();
  const variables = Object.entries(VARIABLES).map(([name, value]) => [name, JSON.stringify(value)]);
  const results = (side: number) => `{${all.map((pair, index) => `"r${index}": ${pair[side]}`).join(", ")}}`;
  const root = scratch(
    {
      // A "for" is HCL's only way to bind a bare name.
      expression: variables.reduce(
        (inner, [name, value]) => `[for ${name} in [${value}] : ${inner}][0]`,
        `jsonencode(${results(0)})`,
      ),
      "main.cue": [
        "package main",
        ...PACKAGES.split(" ").map((path) => `import "${path}"`),
        ...variables.map(([name, value]) => `${name}: ${value}`),
        `results: ${results(1)}`,
      ].join("\n"),
    },
    { TOFU: tofu, CHECKPOINT_DISABLE: "1" },
  );
  const named = (values: object) => Object.fromEntries(all.map(([hcl], index) => [hcl, values[`r${index}`]]));
  const { stdout, stderr } = await root.shell(
    'printf "base64encode(%s)\\n" "$(cat expression)" | "$TOFU" console',
  );
  expect(stderr).toBe("");
  const expected = JSON.parse(Buffer.from(JSON.parse(stdout), "base64").toString());
  expect(Object.keys(expected)).toHaveLength(all.length);
  expect(named(await root.json("eval -e results"))).toEqual(named(expected));
});
