// The CUE in the prose and the tables of docs/from-opentofu.md.
import { createHash } from "node:crypto";
import { expect } from "vitest";
import { applied, filled, planned, refusal, trial } from "./trial.ts";

const value = (input: string) => `pravo.#Value & {input: ${input}}`;

export const CONSTRUCTS = [
  trial(
    ["{name: name}", 'tags: tags & {Name: "web"}', '{"name": name}'],
    async (root, circular, shadowed, quoted) => {
      const outer = 'name: "shop", tags: team: "ops"';
      const { b } = await applied(root, `${outer}\nb: ${value(quoted)}`);
      expect(b.output).toEqual({ name: "shop" });
      for (const field of [circular, `{${shadowed}}`]) {
        await root.declare(`${outer}\na: ${value(field)}`);
        expect(await refusal(root, "plan")).toContain("not to the outer");
      }
    },
  ),
  trial(['"${name}"', '"\\(name)"', '#"${name}"#'], async (root, ...strings) => {
    await root.declare(`name: "shop"\nall: [${strings.join(", ")}]`);
    expect(await root.json("eval -e all")).toEqual(["${name}", "shop", "${name}"]);
    expect((await root.run("validate")).stderr.match(/is plain text/g)).toHaveLength(1);
  }),
  trial(["size: *2 | int", "m & o", "yaml.Marshal", "let"], async (root, size, merged, marshal, binding) => {
    await root.declare(`import "encoding/yaml"
kept: {${size}}, changed: {${size}} & {size: 5}
${binding} m = {a: 1}
${binding} o = {b: "two"}
text: ${marshal}(${merged})`);
    expect(await root.json("eval")).toEqual({
      kept: { size: 2 },
      changed: { size: 5 },
      text: "a: 1\nb: two\n",
    });
  }),
  trial(
    [
      'import "pravo.dev/providers/hashicorp/aws"',
      '$version: "~> 6.0"',
      '$aws: aws.#Provider & {region: "eu-west-1"}',
      "$west.#Resource.aws_vpc",
      "main: $aws.#Resource.aws_vpc & {}",
      "$aws.#Data.TYPE",
      "$aws.#Ephemeral.TYPE",
      "ingress: [{}]",
      "ingress: [for port in ports {from_port: port}]",
    ],
    async (root, imported, version, provider, aliased, main, data, ephemeral, block, dynamic) => {
      // Both structs get the settings that keep them on the emulator.
      const emulated = root
        .read("providers.cue")
        .replace(/^region:.*/m, "")
        .replace("$aws: aws.#Provider &", "_emulated:");
      root.write({ "main.cue": null, "providers.cue": emulated.replace(/^import .*/m, "") });
      const records = await applied(
        root,
        `${imported}
${provider}
$aws: _emulated & {${version}}
$west: aws.#Provider & _emulated & {region: "us-west-2"}
${main}
main: cidr_block: "10.0.0.0/16"
other: ${aliased} & {cidr_block: "10.1.0.0/16"}
here: ${data.replace("TYPE", "aws_region")}
token: ${ephemeral.replace("TYPE", "aws_secretsmanager_random_password")}
secret: $aws.#Resource.aws_secretsmanager_secret & {name: "token"}
stored: $aws.#Resource.aws_secretsmanager_secret_version & {
	secret_id: secret.id, secret_string_wo: token.random_password, secret_string_wo_version: 1
}
ports: [80, 443]
_group: $aws.#Resource.aws_security_group & {
	vpc_id: main.id
	ingress: [...{from_port: *22 | int, to_port: from_port, protocol: "tcp", self: true}]
}
one: _group & {${block}}
many: _group & {${dynamic}}`,
      );
      expect(records).toMatchObject({
        main: { region: "eu-west-1" },
        other: { region: "us-west-2" },
        here: { region: "eu-west-1" },
        stored: { has_secret_string_wo: true },
        one: { ingress: [{ from_port: 22 }] },
      });
      expect(records).not.toHaveProperty("token");
      expect(new Set(records.many.ingress.map((rule) => rule.from_port))).toEqual(new Set([80, 443]));
      expect(root.read("pravo.lock.cue")).toContain('"~> 6.0"');
    },
    "aws",
  ),
  trial(["t: $time.#Function.rfc3339_parse & {args: [x]}", "t.result"], async (root, call, result) => {
    const { a } = await applied(root, `x: "2027-03-14T09:15:00Z"\n${call}\na: ${value(result)}`);
    expect(a.output).toMatchObject({ year: 2027, month_name: "March" });
  }),
  trial(
    [
      "web: [for i in list.Range(0, 3, 1) {...}]",
      "if on {web: ...}",
      "web: {for name, zone in zones {(name): ...}}",
      "#Site: {...}",
      "shop: #Site & {...}",
      "url: pravo.#Output & {value: ...}",
      "pravo.#Value",
    ],
    async (root, counted, conditional, each, definition, use, output, builtIn) => {
      const records = await applied(
        root,
        `import "list"
count: {${filled(counted, value("i"))}}
yes: {on: true, ${filled(conditional, builtIn)}}
no: {on: false, ${filled(conditional, builtIn)}}
zones: {north: "n1", south: "s1"}
each: {${filled(each, value("zone"))}}
${filled(definition, `name: string, page: ${value("name")}`)}
${filled(use, 'name: "shop.example"')}
${filled(output, "shop.page.output")}`,
      );
      expect(Object.fromEntries(Object.entries(records).map(([at, { output }]) => [at, output]))).toEqual({
        "count.web[0]": 0,
        "count.web[1]": 1,
        "count.web[2]": 2,
        "yes.web": null,
        "each.web.north": "n1",
        "each.web.south": "s1",
        "shop.page": "shop.example",
      });
      expect(await root.ok("output url --raw")).toBe("shop.example");
    },
  ),
  trial(
    ["size: *2 | int @tag(size,type=int)", "-t size=3", "size: >0 & <10", "-t KEY=VALUE"],
    async (root, variable, flag, validation, anyFlag) => {
      expect((await applied(root, `${variable}\n${validation}\na: ${value("size")}`)).a.output).toBe(2);
      expect(await root.ok(`plan ${flag}`)).toContain("2 -> 3");
      expect(await refusal(root, `plan ${anyFlag.replace("KEY=VALUE", "size=10")}`)).toContain(
        "out of bound <10",
      );
    },
  ),
  trial(
    ["pravo.#Env", "pravo.#Env & {sensitive: true}", "pravo.#SecretEnv"],
    async (root, plain, sensitive, ephemeral) => {
      Object.assign(root.env, { A: "plain", B: "hunter2", C: "never kept" });
      const variables = `a: ${plain} & {name: "A"}\nb: ${sensitive} & {name: "B"}\nc: ${ephemeral} & {name: "C"}`;
      const { both } = await applied(root, `${variables}\nboth: ${value("[a.value, b.value]")}`);
      expect(both.input).toEqual(["plain", { $sensitive: true }]);
      await root.declare(`${variables}\nkept: ${value("c.value")}`);
      expect(await refusal(root, "plan")).toContain("ephemeral");
    },
  ),
  trial(["$lifecycle: destroy: false"], async (root, retained) => {
    await applied(root, `a: pravo.#Value & {${retained}}`);
    await root.declare("b: pravo.#Value");
    expect((await root.json("plan")).summary).toMatchObject({ destroy: 0, forget: 1 });
  }),
  trial(["$depends_on", "$lifecycle"], async (root, dependsOn, lifecycle) => {
    await applied(
      root,
      `a: pravo.#Value\nb: pravo.#Value & {${dependsOn}: [a], ${lifecycle}: prevent_destroy: true}`,
    );
    expect(await root.json("state graph")).toEqual([{ from: "b", to: "a" }]);
    expect(await refusal(root, "plan --destroy")).toContain("prevent_destroy");
  }),
  trial(
    ['$from: "OLD"', '$from: "old"', '$from: "aws_subnet.db_zone_a"', "pravo state rm ADDR"],
    async (root, first, second, third, forget) => {
      const before = await applied(
        root,
        "former: pravo.#Value\nold: pravo.#Value\naws_subnet: db_zone_a: pravo.#Value",
      );
      const [a, b, c] = [first.replace("OLD", "former"), second, third].map(
        (from) => `pravo.#Value & {${from}}`,
      );
      expect(await applied(root, `a: ${a}\nb: ${b}\nc: ${c}`)).toEqual({
        a: before.former,
        b: before.old,
        c: before["aws_subnet.db_zone_a"],
      });
      await root.bash(forget.replace("ADDR", "c"));
      await root.declare(`a: ${a}\nb: ${b}`);
      expect(await planned(root)).toEqual({ a: "no-op", b: "no-op" });
    },
  ),
  trial(['$import: "ID"'], async (root, adoption) => {
    const { a } = await applied(root, `a: $random.#Resource.random_string & {length: 2, ${adoption}}`);
    expect(a.result).toBe("ID");
  }),
  trial(["result: >1024"], async (root, condition) => {
    const port = (n: number) =>
      `port: $random.#Resource.random_integer & {min: ${n}, max: ${n}, ${condition}}`;
    expect((await applied(root, port(8080))).port.result).toBe(8080);
    await root.declare(port(80));
    expect(await refusal(root, "apply --auto-approve")).toContain("out of bound >1024");
  }),
  trial(
    ['$settings: state: path: "DIR"', "pravo.#RemoteOutputs", "$environments", "--env", "--env NAME"],
    async (root, backend, remote, environments, flag, named) => {
      await applied(root, `${backend}\nurl: pravo.#Output & {value: "shop.example"}`);
      const reader = `${environments}: pravo.#Environments & {lab: {size: 1}, live: {size: 6}}
$environment: _
$settings: state: path: $environment.$name
shop: ${remote} & {state: path: "DIR"}
a: pravo.#Output & {value: "\\($environment.size) of \\(shop.outputs.url)"}`;
      await root.declare(reader);
      for (const choice of [`${flag} lab`, named.replace("NAME", "live")])
        await root.ok(`apply --auto-approve ${choice}`);
      expect(await root.json("output a --state lab")).toBe("1 of shop.example");
      expect(await root.json("output a --state live")).toBe("6 of shop.example");
    },
  ),
  trial(['if !ok {error("...")}'], async (root, check) => {
    await root.declare(
      `ok: bool @tag(ok,type=bool)\na: pravo.#Value & {${filled(check, "the disk is full")}}`,
    );
    expect(await planned(root, "-t ok=true")).toEqual({ a: "create" });
    expect(await refusal(root, "plan -t ok=false")).toContain("the disk is full");
  }),
  trial(
    [
      'import "encoding/json"',
      "@embed(file=...)",
      "@embed(glob=...)",
      "template.Execute",
      "@tag(now,var=now)",
      "-T",
    ],
    async (root, imported, file, glob, execute, now, flag) => {
      root.write({
        "a.txt": "Hello {{.}}",
        "b.txt": "Bye",
        "main.cue": `@extern(embed)
package main
${imported}
import "text/template"
one: _ ${filled(file, '"a.txt"')}
all: _ ${filled(glob, '"*.txt"')}
text: json.Marshal(${execute}(one, "you"))
time: string ${now}`,
      });
      await root.ok("init");
      expect(await root.json(`eval ${flag}`)).toEqual({
        one: "Hello {{.}}",
        all: { "a.txt": "Hello {{.}}", "b.txt": "Bye" },
        text: '"Hello you"',
        time: expect.stringMatching(/^\d{4}-\d\d-\d\dT/),
      });
    },
  ),
  trial(["pravo.#Digest", "hex", "base64"], async (root, digest, hex, base64) => {
    root.write({ "a.txt": "text" });
    const { a } = await applied(
      root,
      `d: ${digest} & {files: ["a.txt"]}\na: ${value(`[d.${hex}, d.${base64}]`)}`,
    );
    const sum = createHash("sha256").update("text").digest();
    expect(a.output).toEqual([sum.toString("hex"), sum.toString("base64")]);
  }),
  trial(["time", "random"], async (root, time, random) => {
    const records = await applied(
      root,
      `at: $${time}.#Resource.time_static\nid: $${random}.#Resource.random_uuid`,
    );
    expect([records.at.rfc3339, records.id.result]).toEqual([expect.any(String), expect.any(String)]);
    expect(await planned(root, "--full --refresh")).toEqual({ at: "no-op", id: "no-op" });
  }),
];
