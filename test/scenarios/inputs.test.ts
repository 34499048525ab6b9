import { expect, test } from "vitest";
import { filesHolding } from "../history/disk.ts";
import { estate } from "../support/estate.ts";

test("an input is recorded by name only, unless the apply shows that it is no secret", async () => {
  const root = await estate(`
tok: string @tag(tok)
name: string @tag(name)
count: int @tag(count,type=int)
key: pravo.#Env & {name: "KEY"}
if false {off: pravo.#Output & {value: tok, sensitive: true}}
v: pravo.#Value & {input: [name, len(key.value) > 0, count > 1]}`);
  await root.apply("-t tok=tok-Secret-1 -t name=web -t count=3", { env: { KEY: "key-Secret-2" } });

  expect(filesHolding(["tok-Secret-1", "key-Secret-2"], root.dir, root.env.HOME!)).toEqual([]);
  expect(await root.ok("state log")).toContain("-t 'tok=(sensitive)' -t name=web -t count=3");

  root.change("count > 1", '"later"');
  await root.apply("-t tok=other -t name=app -t count=1", { env: { KEY: "other" } });
  await root.ok("rollback --to head~1 --auto-approve", { env: { KEY: "rotated" } });
  expect(root.record("v").attributes.input).toEqual(["web", true, true]);
});

test("a resource reads a remote output, and a sensitive one in place of its default", async () => {
  const root = await estate(
    `base: pravo.#RemoteOutputs & {state: path: "base/pravo.state"}
v: pravo.#Value & {input: [base.outputs.zone, *base.outputs.url | "sqlite://local"]}`,
    {
      "base/main.cue": `package base
import "pravo.dev/pravo"
zone: pravo.#Output & {value: "eu"}
url: pravo.#Output & {value: "db://hunter22", sensitive: true}`,
    },
  );
  await root.apply("-C base");
  expect(await root.apply()).not.toContain("hunter22");
  expect(root.record("v").attributes.input).toEqual(["eu", "db://hunter22"]);
});

test("the keys of a decoded secret cannot become addresses", async () => {
  const root = await estate("", {
    "keys.cue": `package estate
import ("encoding/json", "pravo.dev/pravo")
s: pravo.#Env & {name: "S", sensitive: true}
_m: json.Unmarshal(s.value)
for k, v in _m {(k): pravo.#Value}`,
  });
  const { code, output } = await root.run("plan", { env: { S: '{"hunter22": 1}' } });
  expect([code, output]).toEqual([6, expect.stringContaining("a sensitive value is used in an address")]);
  expect(output).not.toContain("hunter22");
});
