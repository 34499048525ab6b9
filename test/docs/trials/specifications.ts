// The CUE in the prose and the tables of the pages on specifications, planning and secrets.
import { expect } from "vitest";
import { applied, filled, planned, refusal, trial } from "./trial.ts";

export const SPECIFICATIONS = [
  trial(["@ignore()"], async (root, ignore) => {
    root.write({ "draft.cue": `${ignore}\npackage draft\nweb: 1\n` });
    expect(Object.keys(await applied(root, "web: pravo.#Value"))).toEqual(["web"]);
  }),
  trial(["a & b", "b: a & {…}", "c: b & {…}"], async (root, both, second, third) => {
    await root.declare(`a: x: 1\n${filled(second, "y: 2")}\n${filled(third, "z: 3")}\nd: ${both}`);
    expect(await root.json("eval")).toMatchObject({ c: { x: 1, y: 2, z: 3 }, d: { x: 1, y: 2 } });
  }),
  trial(
    ["twin: web", "app: #App & {db: postgres}", "len(ports)", "$depends_on: [db, workers]"],
    async (root, twin, app, length, dependsOn) => {
      const records = await applied(
        root,
        `web: pravo.#Value, postgres: pravo.#Value, db: pravo.#Value
${twin}
#App: db: _
${app}
ports: {a: pravo.#Value, b: pravo.#Value}
workers: [pravo.#Value]
count: pravo.#Value & {input: ${length}}
last: pravo.#Value & {${dependsOn}}`,
      );
      expect(Object.keys(records).sort().join(" ")).toBe(
        "count db last ports.a ports.b postgres web workers[0]",
      );
      expect(records.count.output).toBe(2);
      expect((await root.json("state show count")).node.dependencies).toHaveLength(1);
      const readers = { "ports.b": "count", db: "last", "workers[0]": "last" };
      for (const [read, reader] of Object.entries(readers))
        expect(await root.json(`state dependents ${read}`)).toEqual([reader]);
    },
  ),
  trial(["\\(port.result)", "cue vet -c=false"], async (root, interpolation, vet) => {
    const { port, url } = await applied(
      root,
      `port: $random.#Resource.random_integer & {min: 1, max: 9}\nurl: pravo.#Value & {input: ":${interpolation}"}`,
    );
    expect(url.output).toBe(`:${port.result}`);
    expect(await root.json("state dependents port")).toEqual(["url"]);
    expect(await root.bash(vet)).toBe("");
  }),
  trial(['$from: ".db"'], async (root, from) => {
    const before = await applied(root, "app: db: pravo.#Value");
    const after = await applied(root, `app: store: pravo.#Value & {${from}}`);
    expect(after).toEqual({ "app.store": before["app.db"] });
  }),
  trial(["destroy: false"], async (root, giveUp) => {
    await applied(root, `a: pravo.#Value & {$lifecycle: ${giveUp}}`);
    expect(await planned(root, "--destroy")).toEqual({ a: "forget" });
  }),
  trial(['"a" | "b"'], async (root, open) => {
    await root.declare(`a: pravo.#Value & {input: ${open}}`);
    expect(await root.run("plan")).toMatchObject({ code: 1, stderr: expect.stringContaining("input") });
  }),
  trial(
    [
      "create_before_destroy: true",
      'ignore_changes: ["tags.owner"]',
      "$lifecycle: ignore_changes",
      "replace_triggered_by: [image.id, config]",
    ],
    async (root, createFirst, ignored, field, triggers) => {
      const release = (
        n: number,
      ) => `image: pravo.#Value & {triggers_replace: ${n}, $lifecycle: ${createFirst}}
config: pravo.#Value
web: pravo.#Value & {$lifecycle: ${triggers}}
kept: pravo.#Value & {input: owner: ${n}, $lifecycle: ${ignored.replace("tags", "input")}}
also: pravo.#Value & {input: ${n}, ${field}: ["input"]}`;
      await applied(root, release(1));
      await root.declare(release(2));
      expect(await planned(root)).toEqual({
        image: "replace",
        config: "no-op",
        web: "replace",
        kept: "no-op",
        also: "no-op",
      });
      expect((await root.json("plan")).changes).toContainEqual(
        expect.objectContaining({ addr: "image", create_first: true }),
      );
    },
  ),
  trial(["prevent_destroy: true", "$lifecycle: prevent_destroy: true"], async (root, field, whole) => {
    await applied(root, `a: pravo.#Value & {$lifecycle: ${field}}\nb: pravo.#Value & {${whole}}`);
    await root.declare("");
    for (const address of ["a", "b"])
      expect(await refusal(root, `plan --target ${address}`)).toContain("prevent_destroy");
  }),
  trial(
    ['refresh: "12h"', "$lifecycle: refresh", "$settings: refresh", "$settings: full: true"],
    async (root, seldom, own, general, full) => {
      // Outside the project, where a plan does not look at a file by itself.
      const file = (name: string, meta = "") =>
        `${name}: $local.#Resource.local_file & {filename: "${root.path(`../${name}`)}", content: "", ${meta}}`;
      const files = [
        file("a", `$lifecycle: ${seldom}`),
        file("b", '$lifecycle: refresh: "always"'),
        file("c", `${own}: "always"`),
        file("d"),
      ];
      await applied(root, [...files, `${general}: "never"`].join("\n"));
      root.write({ "../a": null, "../b": null, "../c": null, "../d": null });
      expect(await planned(root, "--refresh=expired")).toEqual({
        a: "no-op",
        b: "create",
        c: "create",
        d: "no-op",
      });
      await root.declare([...files, full].join("\n"));
      expect((await root.json("plan")).stats).toMatchObject({ reached: 4, skipped: 0 });
    },
  ),
  trial(
    [
      "size: int @tag(size,type=int)",
      "@tag(KEY)",
      "-t prod",
      "@if(prod)",
      "@if(KEY)",
      "@tag(NAME,var=V)",
      "@tag(KEY,var=VAR)",
    ],
    async (root, size, tag, flag, prod, key, ...variables) => {
      const [a, b] = variables.map((each, index) => each.replace(/\w+,var=\w+/, `v${index},var=cwd`));
      root.write({
        "main.cue": `package main\n${size}\ntext: string ${tag}\na: string ${a}\nb: string ${b}`,
        "prod.cue": `${prod}\npackage main\nprod: true`,
        "key.cue": `${key.replace("KEY", "lab")}\npackage main\nlab: true`,
      });
      const always = { size: 3, text: "x", a: root.dir, b: root.dir };
      for (const name of ["prod", "lab"])
        expect(await root.json(`eval -T -t size=3 -t KEY=x ${flag.replace("prod", name)}`)).toEqual({
          ...always,
          [name]: true,
        });
    },
  ),
  trial(["@tag(env)"], async (root, tag) => {
    root.write({
      "main.cue": `package main\n$environments: lab: $default: true\n$environment: _\na: string ${tag}`,
    });
    expect(await refusal(root, "validate")).toContain(tag);
  }),
  trial(["changes: [...RULE]", "for c in changes"], async (root, each, loop) => {
    await root.declare(
      'import "list"\nn: int @tag(n,type=int)\nall: [for i in list.Range(0, n, 1) {pravo.#Value}]',
    );
    root.write({
      "../each.cue": each.replace("RULE", '{addr: !="all[20]"}'),
      "../most.cue": "summary: add: <=20",
    });
    root.write({ "../loop.cue": `changes: _\n_ok: [${loop} {c.addr & !="all[20]"}]` });
    await root.ok("plan -t n=20 --policy ../each.cue --policy ../most.cue --policy ../loop.cue");
    for (const policy of ["each", "most", "loop"])
      expect(await root.run(`plan -t n=21 --policy ../${policy}.cue`)).toMatchObject({ code: 5 });
  }),
  trial(['{url: "db://\\(password.result)", region: "eu"}', "sensitive: true"], async (root, mixed, mark) => {
    const { a, b } = await applied(
      root,
      `password: $random.#Resource.random_password & {length: 12}
a: pravo.#Value & {input: ${mixed}}
home: pravo.#Env & {name: "HOME", ${mark}}
b: pravo.#Value & {input: home.value}`,
    );
    expect([a.input, b.input]).toEqual([{ url: { $sensitive: true }, region: "eu" }, { $sensitive: true }]);
  }),
];
