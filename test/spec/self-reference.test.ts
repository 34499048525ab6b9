import { expect, test } from "vitest";
import { useModule } from "./support.ts";

const { specify, refusal } = useModule();
const HINT = 'To read an outer tags, quote the inner label: "tags".';

test.each([
  "tags: {a: 1}, b: {tags: tags & {c: 2}}",
  "tags: {a: 1}, b: c: tags: {tags, c: 2}",
  "tags: {a: 1}, b: tags: {for k, v in tags {(k): v}, c: 2}",
  "tags: {a: 1}, b: tags: [for tags in tags {tags}]",
  "tags: {a: 1}, b: tags: [{name: 1}, for k, v in tags {name: k}]",
  "tags: {a: 1}, b: tags: {all: [for k, _ in tags {k}]}",
  "tags: {a: 1}, b: tags: {if tags != _|_ {c: 2}}",
  "tags: {a: 1}, b: tags: close(tags)",
  "tags: {a: 1}, b: tags?: tags",
  "#M: {tags: *1 | int}, tags: 2, b: #M & {tags: tags}",
  "b: [for tags in [{a: 1}] {tags: {c: 2} & (tags)}]",
  "b: {for tags in [{a: 1}] {tags: tags}}",
  "b: [tags=string]: {tags: tags}",
  "tags: 1, b: {tags: *tags | 2}",
  'tags: "a", b: tags: *"\\(tags)-b" | string',
  "tags: {a: 1}, b: tags: *tags.a | 2",
  "tags: {a: {c: 1}}, b: tags: a: tags.a & {d: 2}",
  'tags: {a: 1}, b: tags: a: *tags["a"] | 2',
  "tags: {a: 1}, b: {let outer = tags, tags: outer & {c: 2}}",
  "tags: {a: 1}, b: {_all: tags & {c: 2}, tags: _all}",
  "tags: {a: 1}, b: {if true {tags: tags & {c: 2}}}",
])("a field that needs itself in place of an outer one is refused: %s", async (text) => {
  expect(await refusal(text)).toMatch(/^exit 6: .*not to the outer tags:\n +main\.cue:3:.*"tags"\.$/s);
});

test("the outer field may stand in another file", async () => {
  const files = { "tags.cue": "package estate\ntags: a: 1" };
  expect(await refusal("b: tags: tags & {c: 2}", { files })).toContain(HINT);
});

test("a label that cannot be quoted is to be renamed", async () => {
  expect(await refusal("_tags: a: 1, b: _tags: _tags & {c: 2}")).toContain("rename one of them");
});

test.each([
  'tags: #Box & {name: "a"}, b: pravo.#Value & {input: tags: tags.id}',
  'tags: {a: "x"}, b: pravo.#Value & {input: tags: c: tags.a}',
  'tags: {a: {c: "x"}}, b: pravo.#Value & {input: tags: tags.a & {d: "y"}}',
])("one that selects from itself what the outer one has gets the same hint: %s", async (text) => {
  expect(await refusal(text)).toContain(HINT);
});

test.each([
  'tags: {a: 1}, b: {"tags": tags & {c: 2}}',
  "b: {tags: tags & {c: 2}}",
  "tags: {a: 1}, b: tags: {tags, tags: {}}",
  'metadata: {}, b: metadata: {name: "web", labels: app: metadata.name}',
  'metadata: {}, b: metadata: {let me = metadata, name: "web", labels: app: me.name}',
  '#M: {name: "web", ...}, metadata: {}, b: metadata: #M & {if metadata.name != "" {a: metadata.name}}',
  "spec: {}, b: spec: {a: {x: 1, y: spec.a.x}, c: [for v in spec.a {v}]}",
  'args: [], b: args: ["a", args[0]]',
  "tags: [], b: tags: [for tags in [1] {tags}]",
  "b: {tags: a: 1, if true {tags: tags & {c: 2}}}",
  "#L: {}, b: {#L: {next: #L | *null, all: [...#L]}, c: #L}",
  "port: 1, b: {port: *target | int, target: *port | int, port: 80}",
  "tags: {}, b: X=tags: {a: 1, c: X.a}",
])("other references are left alone: %s", async (text) => {
  expect((await specify(text)).addresses()).toEqual([]);
});
