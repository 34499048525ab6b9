import { expect, test } from "vitest";
import { useModule } from "./support.ts";

const { specify } = useModule();

/** How the one tag `t` is judged, once `a` has its value. */
async function secrecyOf(text: string, value: string, isApplied = true) {
  const root = await specify(`a: #Box & {name: "a"}\n${text}`, { tags: { t: value } });
  if (isApplied) root.supply("a", { id: "i-1", token: "s3cr3t", zones: ["z"] }, "token");
  const { specification } = root;
  // A plan has read the bodies by then.
  for (const node of specification.survey().nodes) specification.configuration(node);
  return specification.inputs().find(({ name }) => name === "t")?.secrecy;
}

test.each([
  ["shown", "b: #Box & {name: t}"],
  ["shown", 'b: #Box & {name: "x-\\(t)-\\(a.id)", password: t}'],
  ["shown", 'b: #Box & {name: "b", labels: (t): "x"}'],
  ["shown", 'g: "n-\\(t)": #Box & {name: "b"}'],
  ["shown", "o: pravo.#Output & {value: {list: [t]}}"],
  ["shown", 'b: #Box & {name: base64.Encode(null, "x\\(t)y")}'],
  ["shown", 'b: #Box & {name: "data:" + base64.Encode(null, t)}'],
  ["shown", "$cloud: region: t"],
  ["shown", '$settings: state: path: "states/\\(t)"'],
  ["shown", "w: $cloud.#Resource.wall & {ports: [], limits: cpu: 1, owner: first: t}"],
  ["unproven", ""],
  ["unproven", 'b: #Box & {name: "mellow"}'],
  ["unproven", 'if false {b: #Box & {name: "b", password: t}}'],
  ["unproven", "b: #Box & {name: strings.ToUpper(t)}"],
  ["unproven", 'b: #Box & {name: "b", size: len(t)}'],
  ["unproven", 'if len(t) > 0 {b: #Box & {name: "b", password: a.token}}'],
  ["unproven", 'd: pravo.#Digest & {url: "https://example.com/?key=\\(t)"}'],
  ["sensitive", 'b: #Box & {name: "mellow", password: t}'],
  ["sensitive", 'b: #Box & {name: "\\(t):\\(a.token)"}'],
  ["sensitive", 'if t != "" {b: #Box & {name: "b", password: strings.ToUpper(t)}}'],
  ["sensitive", "o: pravo.#Output & {value: t, sensitive: true}"],
  ["sensitive", "w: $cloud.#Resource.wall & {ports: [], groups: [t, a.token]}"],
  ["sensitive", 'b: #Box & {name: "b", $import: t}'],
  ["sensitive", 'f: $cloud.#Function.join & {args: [t]}, b: #Box & {name: "b", password: f.result}'],
  ["ephemeral", 'b: #Box & {name: "b", password: t, password_wo: t}'],
  ["ephemeral", "$cloud: token: t"],
  ["ephemeral", "e: $cloud.#Ephemeral.lease & {seed: t}"],
  ["ephemeral", '$settings: state: {bucket: "b", access_key: "k", secret_key: t}'],
  ["ephemeral", 'r: pravo.#RemoteOutputs & {state: {bucket: "b", access_key: "k", secret_key: t}}'],
])("a text is %s in: %s", async (secrecy, text) => {
  expect(await secrecyOf(`t: string @tag(t)\n${text}`, "mellow")).toBe(secrecy);
});

test.each([
  ["plain", "t: int @tag(t,type=int)", "4711"],
  ["unproven", "t: string @tag(t)", "4711"],
  ["plain", 't: *"small" | "large" @tag(t)', "large"],
  ["plain", '#Size: "small" | "large", t: #Size @tag(t)', "large"],
  ["plain", "_sizes: {small: 1, large: 8}, t: or([for name, _ in _sizes {name}]) @tag(t)", "large"],
  ["unproven", 't: *"small" | string @tag(t)', "large"],
  ["plain", 't: bool @tag(t,type=bool), if t {b: #Box & {name: "b", password: a.token}}', "true"],
  ["plain", 't: bool @tag(t,type=bool), b: #Box & {name: "b", if t {password: a.token}}', "true"],
  [
    "plain",
    't: bool @tag(t,type=bool), if t {c: #Box & {name: "c"}, b: #Box & {name: "b", password: c.token}}',
    "true",
  ],
  [
    "plain",
    't: int @tag(t,type=int), g: [for _ in list.Range(0, t, 1) {#Box & {name: "b", password: a.token}}]',
    "2",
  ],
  ["sensitive", 't: int @tag(t,type=int), b: #Box & {name: "b", password: "\\(t)"}', "4711"],
  ["sensitive", 't: int @tag(t,type=int), if t > 0 {b: #Box & {name: "b", password: "\\(t*2)"}}', "4711"],
  ["sensitive", 't: "x" | "y" @tag(t), b: #Box & {name: "b", password: t}', "x"],
])("a bool, a number or an option is %s in: %s", async (secrecy, text, value) => {
  expect(await secrecyOf(text, value)).toBe(secrecy);
});

test.each([
  ['if a.id != "" {b: #Box & {name: "b", password: "\\(t)"}}', "unproven", "sensitive"],
  ['b: #Box & {name: "b", if a.id != "" {password: "\\(t)"}}', "unproven", "sensitive"],
  ['_m: {"i-1": "\\(t)"}, b: #Box & {name: "b", password: _m[a.id]}', "unproven", "sensitive"],
  ['for z in a.zones {(z): #Box & {name: "b"}}', "unproven", "plain"],
  ['b: #Box & {name: "n-\\(a.id)", password: a.token}', "plain", "plain"],
  ['b: #Box & {name: "\\(t)-\\(a.id)", password: "\\(t)"}', "sensitive", "shown"],
])("a number is judged by what is known: %s", async (text, before, after) => {
  const judge = (isApplied: boolean) => secrecyOf(`t: int @tag(t,type=int)\n${text}`, "4711", isApplied);
  expect([await judge(false), await judge(true)]).toEqual([before, after]);
});

test("an input that goes through a function, or names an import, is shown by what comes back", async () => {
  const { specification, supply } = await specify(
    `name: string @tag(name), id: string @tag(id)
    f: $cloud.#Function.join & {args: ["-", [name]]}
    b: #Box & {name: f.result, $import: id}`,
    { tags: { name: "mellow", id: "i-17" } },
  );
  supply("f", { args: ["-", ["mellow"]], result: "mellow" });
  supply("b", { id: "i-17" });
  expect(specification.inputs().map(({ secrecy }) => secrecy)).toEqual(["shown", "shown"]);
});

test("a variable is judged like a tag, unless it is declared secret somewhere", async () => {
  const { specification } = await specify(
    `for name in ["FLAG", "PIN", "BOTH"] {(name): pravo.#Env & {"name": name}}
    marked: pravo.#Env & {name: "KEY", sensitive: true}, secret: pravo.#SecretEnv & {name: "BOTH"}
    zone: pravo.#Env & {name: "ZONE"}, key: pravo.#Env & {name: "KEY"}
    a: #Box & {name: zone.value, note: key.value}`,
    { env: { ZONE: "eu", FLAG: "true", PIN: "471142", BOTH: "x", KEY: "k" } },
  );
  expect(Object.fromEntries(specification.inputs().map(({ name, secrecy }) => [name, secrecy]))).toEqual({
    ZONE: "shown",
    FLAG: "plain",
    PIN: "unproven",
    BOTH: "ephemeral",
    KEY: "sensitive",
  });
});
