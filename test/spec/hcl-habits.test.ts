import { describe, expect, test } from "vitest";
import { useModule } from "./support.ts";

const { specify, refusal } = useModule();

describe("an error says what to write instead", () => {
  test.each([
    ["a: json.Marshal(1)", 'Add import "encoding/json" to this file.'],
    ["jsons: 1, a: json.Marshal(1)", 'Add import "encoding/json" to this file.'],
    ["$tls: tls.#Provider", 'import "pravo.dev/providers/NAMESPACE/tls", and run "pravo init"'],
    ["size: 1, a: var.size", "An input is a field"],
    ["size: 1, a: local.size", "A local value is a field"],
    ["a: each.key", "for key, value in MAP"],
    ['a: #Box & {name: "a"}, b: cloud_box.a.id', "An address has no type in it"],
    ['a: upper("a")', "CUE's functions are in packages"],
    ['a: #Box & {name: "a", count: 2}', "Put the loop around the resource: [for i"],
    ['a: #Box & {name: "a", for_each: {}}', "Put the loop around the resource: {for key"],
    ['a: #Box & {name: "a", provider: "west"}', "$west.#Resource.TYPE"],
    ["a: $cloud.#Resource.wall & {ports: [], rule: {}}", "write [{...}]"],
    ["a: #Box & {name: 'a'}", "Single quotes make bytes"],
    ['a: cloud.#Resource.box & {name: "a"}', "$cloud: cloud.#Provider, then $cloud.#Resource"],
    ["a: $cloud.cloud_box & {}", "Write $cloud.#Resource.cloud_box"],
    ['a: $cloud.#Resource.box {name: "a"}', "Put & between the two."],
    ['a: 1 > 2 ? "x" : "y"', "[if c {a}, b][0]"],
    ['resource "box" "a" {}', "This is HCL."],
    ['a: #Box & {name: "a"}, b: #Box & {name: "\\(a)"}', "Name one of its attributes"],
  ])("%s", async (text, hint) => {
    expect(await refusal(text)).toContain(hint);
  });

  test.each([
    "a: nowhere",
    "a: json",
    "#A: {}, a: #A & {count: 1}",
    "a: {b: 1} & [1]",
    "a: 'x' & string",
    "a: 1 2",
  ])("and guesses nothing for %s", async (text) => {
    expect(await refusal(text)).not.toContain("Hint");
  });
});

describe("an error beside a secret", () => {
  const SECRET = 'e: pravo.#Env & {name: "E", sensitive: true}, a: #Box & {name: "a"}, m: {k: "v"}';
  const refused = (part: string) =>
    refusal(`${SECRET}\nb: #Box & {name: "b", password: "\\(e.value):\\(${part})"}`, {
      env: { E: "abc" },
    });

  test.each([
    ["a.tokne", "undefined field: tokne"],
    ["e", "cannot use {...} (type struct)"],
    ["m[e.value]", "invalid value (sensitive)"],
  ])("says what is wrong with %s, and shows no value", async (part, message) => {
    const told = await refused(part);
    expect(told).toContain(message);
    expect(told).not.toMatch(/\babc\b/);
  });
});

describe("text that evaluates", () => {
  const slips = async (text: string) => (await specify(text)).specification.slips();

  test.each([
    ['name: "a", b: "${name}.conf"', "${name}"],
    ['b: {for n in [1] {"x": "\\(n)-${n}"}}', "${n}"],
    ['b: "${var.size}"', "${var.size}"],
  ])("is warned of where it interpolates as HCL does: %s", async (text, written) => {
    expect(await slips(text)).toEqual([expect.stringContaining(`: ${written} is plain text in CUE`)]);
  });

  test.each([
    'b: "${HOME} ${aws:username}"',
    'env: {PATH: "${PATH}:/opt/bin", HOST: "h", URL: "http://${HOST}/"}',
    'name: "a", b: "$${name} $${var.size}"',
    'name: "a", b: #"${name}"#, c: #"\\#(name)${name}"#',
    'name: "a", b: """\n\techo \\(name) "${name}"\n\t"""',
  ])("is left alone otherwise: %s", async (text) => {
    expect(await slips(text)).toEqual([]);
  });
});
