import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { openState } from "../../src/state/open.ts";
import { sources, transact } from "../state/facts.ts";
import { scratch, type Files, type Scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";
import { providerEnv, providerTest } from "../support/providers.ts";

const MAIN = `package site
import "pravo.dev/pravo"
replicas: *1 | int
web: pravo.#Value & {input: replicas}
count: pravo.#Output & {value: web.output}
`;

let module: Files;
beforeAll(async () => {
  module = await initialisedFiles();
});

const site = (files: Files): Scratch => scratch({ ...module, "envs/prod/main.cue": MAIN, ...files });
const inProd = (command: string): string => `-C envs/prod ${command}`;

async function applied(root: Scratch, command = "apply"): Promise<number> {
  await root.ok(inProd(`${command} --auto-approve`));
  return Number(await root.ok(inProd("output count")));
}

async function refusal(root: Scratch, command = inProd("apply --auto-approve")): Promise<string> {
  const { code, stderr } = await root.run(command);
  expect(code).toBe(6);
  expect(root.exists("envs/prod/pravo.state")).toBe(false);
  return stderr;
}

describe("test and tool files", () => {
  test.each(["envs/prod/main_test.cue", "envs/all_test.cue"])(
    "%s of the root's package is refused",
    async (name) => {
      const root = site({ [name]: "package site\nreplicas: 9" });
      for (const command of ["apply --auto-approve", "eval"])
        expect(await refusal(root, inProd(command))).toMatch(
          /_test\.cue is in the root's package.*\n[^]*rename it/,
        );
    },
  );

  test("a root that is one test file is told why", async () => {
    const root = site({ "envs/prod/main.cue": "", "only/a_test.cue": MAIN });
    expect(await refusal(root, "-C only init")).toContain("cue leaves out files named *_test.cue");
  });

  test("tool files, and test files that are not in the package, are left out", async () => {
    const root = site({
      "envs/prod/ls_tool.cue": 'package site\nimport "tool/exec"\ncommand: ls: exec.Run\nreplicas: 7',
      "envs/prod/a_test.cue": "package site_test\nreplicas: 8",
      "envs/prod/b_test.cue": "@ignore()\npackage site\nreplicas: 9",
      "envs/prod/c_test.cue": "@if(test)\npackage site\nreplicas: 10",
      "envs/prod/draft.cue": "@ignore()\npackage site\nreplicas: 11",
    });
    expect(await applied(root)).toBe(1);
    expect(await root.ok(inProd("status"))).not.toMatch(/\.cue added/);
  });
});

describe("files of the package in the directories above", () => {
  test("are applied, saved with a plan, recorded and rolled back", async () => {
    const shared =
      "@extern(embed)\npackage site\n_size: _ @embed(file=size.json)\nreplicas: _size.replicas\n";
    const other = "@if(debug)\npackage other\nreplicas: 2\n";
    const root = site({ "shared.cue": shared, "size.json": '{"replicas": 5}', "envs/other.cue": other });
    expect(await applied(root)).toBe(5);

    root.write({ "size.json": '{"replicas": 6}' });
    await root.ok(inProd("plan --out saved"));
    root.write({ "envs/late.cue": "package site\nreplicas: <10\n" });
    expect(await root.ok(inProd("status"))).toContain("../late.cue added");
    expect(await root.run(inProd("apply saved"))).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("../late.cue added"),
    });
    expect(await applied(root)).toBe(6);

    root.write({ "envs/other.cue": `${other}edited: true\n` });
    const rollback = await root.run(inProd("rollback --to head~1 --write --auto-approve"));
    expect(rollback.stderr).toContain("other roots may read: ../../size.json, ../late.cue");
    expect(await root.ok(inProd("output count"))).toBe("5\n");
    expect([root.read("size.json"), root.exists("envs/late.cue")]).toEqual(['{"replicas": 5}', false]);
    expect(root.read("envs/other.cue")).toContain("edited");
    expect(await root.ok(inProd("plan"))).toContain("No changes");
  });

  test("come out of a replay in their places", async () => {
    const root = site({ "envs/shared.cue": "package site\nreplicas: 5\n" });
    await applied(root);
    await root.ok(inProd("state replay --out ../../../replayed"));
    const found = await root.shell("find ../replayed -name main.cue");
    const directory = join(found.stdout.trim(), "..");
    await root.ok(["-C", directory, "init"]);
    expect(await root.ok(["-C", directory, "eval", "-e", "replicas"])).toBe("5\n");
  });

  test("take tags and switches, and are formatted", async () => {
    const root = site({
      "size.cue": "package site\n\nsize:   int @tag(size,type=int)\n",
      "envs/big.cue": "@if(big)\npackage site\n\nreplicas: size * 2\n",
      "envs/other.cue": "package other\nsize:   1\n",
    });
    expect(await applied(root, "apply -t size=3 -t big")).toBe(6);
    expect(await applied(root, "apply -t size=3")).toBe(1);
    expect(await applied(root, "rollback --to head~1")).toBe(6);
    expect(await root.ok(inProd("fmt"))).toMatch(/^\.\.\/\.\.\/size\.cue\n(?!.*other)/s);
    expect(root.read("size.cue")).toContain("size: int");
  });

  providerTest("give init the providers to install", async () => {
    const root = scratch(
      {
        "cue.mod/module.cue": 'module: "example.com/m"\nlanguage: version: "v0.17.0"\n',
        "providers.cue":
          'package site\nimport "pravo.dev/providers/hashicorp/local"\n$local: local.#Provider\n',
        "prod/main.cue": `package site
$local: $version: ">= 2.0"
file: $local.#Resource.local_file & {filename: "a.txt", content: "a"}`,
      },
      providerEnv,
    );
    await root.ok("-C prod init");
    expect(root.read("prod/pravo.lock.cue")).toContain(">= 2.0");
    await root.ok("-C prod apply --auto-approve");
    expect(root.read("prod/a.txt")).toBe("a");
  });

  test.each(["envs/pravo.lock.cue", "envs/pravo.state/meta.json"])("are refused beside %s", async (sign) => {
    const root = site({ "envs/main.cue": "package site\nreplicas: 5", [sign]: "" });
    expect(await refusal(root)).toMatch(
      /cue adds \.\.\/main\.cue .* is a root itself[^]*another package name/,
    );
    root.edit("envs/main.cue", "site", "above");
    expect(await applied(root)).toBe(1);
  });

  test("are refused where their directory has been applied, with no lock file and a state elsewhere", async () => {
    const root = site({ "envs/main.cue": `${MAIN}$settings: state: path: "states/main"` });
    await root.ok("-C envs apply --auto-approve");
    expect(await refusal(root)).toContain("is a root itself: it has ../states/main");
    root.write({ "envs/states": null });
    expect(await applied(root)).toBe(1);
  });

  test("are refused where a link to the root has other files above it", async () => {
    const root = site({ "linked/shared.cue": "package site\nreplicas: 5" });
    symlinkSync("../envs/prod", root.path("linked/prod"));
    expect(await refusal(root, "-C linked/prod plan")).toContain("through a symbolic link");
    root.write({ "linked/shared.cue": null });
    await root.ok("-C linked/prod plan");
  });
});

test("an apply that format 1 recorded rolls back to the files that its root had then", async () => {
  const root = site({ "envs/shared.cue": "package site\nreplicas: 5", "top.cue": "package site" });
  const then = sources({
    "../../cue.mod/module.cue": root.read("cue.mod/module.cue"),
    "main.cue": MAIN,
    "a_test.cue": "package site\nreplicas: _base + 1",
    "b_tool.cue": "package site\n_base: 2",
    // Recorded as part of an import, and no part of the root.
    "../shared.cue": root.read("envs/shared.cue"),
  });
  const store = await openState({ path: root.path("envs/prod/pravo.state") }, { env: {} });
  const old = await transact(store, "apply", () => [
    { type: "ApplyBegun", partial: false, sources: { ...then, providers: new Map() } },
  ]);
  await store.close();
  expect(await applied(root)).toBe(5);
  expect(await applied(root, `rollback --to ${old}`)).toBe(3);
  expect(await applied(root, "apply --redo web")).toBe(5);
  expect(await applied(root, "rollback --to head~1 --write")).toBe(3);
  expect([root.exists("envs/prod/a_test.cue"), root.exists("top.cue")]).toEqual([true, true]);
});
