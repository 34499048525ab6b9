// A canary for each way that a secret comes in, sought in each way out: every command, the page and every file.
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { commands } from "../../commands/index.ts";
import { scratch, type Scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerEnv, providerTest } from "../support/providers.ts";
import { Cloud, withTestProvider } from "../support/test-provider.ts";
import { serve } from "../viewer/support.ts";
import { filesHolding } from "./disk.ts";
import { approve, Driver } from "./driver.ts";
import { witness } from "./witness.ts";

providerTest("a password and what is made of it stay hidden, in history too, and can be purged", async () => {
  const root = await estate(`
password: $random.#Resource.random_password & {length: 20, special: false}
job: $null.#Resource.null_resource & {triggers: {url: "db://admin:\\(password.result)@db", region: "eu-north"}}
file: $local.#Resource.local_file & {filename: "../db.conf", content: "password=\\(password.result)"}`);
  const { run, leaks, onDisk } = witness(root);
  const password = () => root.read("../db.conf").slice("password=".length);
  await run("apply --auto-approve");
  const old = password();
  root.change("length: 20", "length: 24");
  const plan = await run("plan --out ../change.plan");
  expect(plan).toMatch(/region: +"eu-north"\n.*url: +\(sensitive\) -> .*\n.*# forces replacement/);
  expect(plan).toMatch(/content: +\(sensitive\) -> .* # forces replacement/);
  await run("apply ../change.plan");
  const secrets = [old, password()];
  await run("state log --patch");
  await run("state show job --at head~1");
  await run("state diff head~1 --json");
  expect(await root.ok("state diff head~1 --show-sensitive")).toContain(`db://admin:${old}@db`);

  expect(onDisk([old])).toContainEqual(expect.stringMatching(/\.ldb$/));
  await run("state purge password --before head");
  expect(onDisk([old])).toEqual([]);
  expect(await run("state show job --at head~1")).toContain("(purged)");
  await run("state verify");

  root.declare("");
  await run("apply --auto-approve");
  expect(leaks(secrets)).toEqual([]);
});

const CANARIES = withTestProvider(`
login: pravo.#Env & {name: "LOGIN"}
$test: {directory: "../cloud", token: login.value}

tagged: string @tag(tagged)
written: string @tag(written)
_unused: string @tag(unused)
variable: pravo.#Env & {name: "VARIABLE"}
tested: pravo.#Env & {name: "TESTED"}
flagged: pravo.#Env & {name: "FLAGGED", sensitive: true}
fleeting: pravo.#SecretEnv & {name: "FLEETING"}
labels: pravo.#Env & {name: "LABELS", sensitive: true}
later: pravo.#Env & {name: "LATER"}
base: pravo.#RemoteOutputs & {state: path: "../base/pravo.state"}

db: $test.#Resource.test_object & {name: "db", secret: tagged, password: written}
api: $test.#Resource.test_object & {
	name: "api"
	value: flagged.value
	password: fleeting.value
	rule: [{key: variable.value, text: "open"}]
}
// The provider makes the id from the name.
app: $test.#Resource.test_object & {name: "app-\\(db.secret)", payload: dsn: ["db://\\(db.secret)"]}
copy: pravo.#Value & {input: app.id}
dsn: pravo.#Output & {value: app.payload.dsn}

if false {never: pravo.#Value & {input: _unused}}
enabled: pravo.#Value & {input: len(tested.value) > 0}
remote: pravo.#Value & {input: *base.outputs.url | "none"}
keyed: pravo.#Value & {input: {for key, value in _labels {(key): value}}}
before: pravo.#Value & {input: "key=\\(later.value)"}
late: pravo.#Output & {value: later.value}`);

const REAL_PROVIDERS = `package main

import (
	"encoding/json"
	"pravo.dev/providers/hashicorp/local"
	"pravo.dev/providers/hashicorp/random"
)

$local: local.#Provider
$random: random.#Provider
_labels: json.Unmarshal(labels.value)
file: $local.#Resource.local_file & {filename: "../cloud/file", content: flagged.value}
password: $random.#Resource.random_password & {length: ${"canary-imported".length}}
`;

const BASE = `package base

import "pravo.dev/pravo"

secret: pravo.#Env & {name: "REMOTE", sensitive: true}
url: pravo.#Output & {value: "db://\\(secret.value)"}
`;

const IMPORTED = {
  mode: "managed",
  type: "local_sensitive_file",
  name: "key",
  provider: 'provider["registry.opentofu.org/hashicorp/local"]',
  instances: [{ schema_version: 0, attributes: { id: "key", filename: "key", content: "canary-imported" } }],
};

const canaries = (...names: string[]) => names.flatMap((name) => [1, 2, 3].map((n) => `canary-${name}-${n}`));

const LATER = "canary-later";
const STORED = [...canaries("tagged", "variable", "flagged", "label", "remote"), "canary-imported"];
const NEVER_STORED = canaries("login", "written", "fleeting", "unused", "tested");

/** Puts one version of the variables in the root's environment, and returns the tags. */
function provide(root: Scratch, version: number) {
  for (const name of ["login", "variable", "tested", "flagged", "fleeting"])
    root.env[name.toUpperCase()] = `canary-${name}-${version}`;
  root.env.LABELS = JSON.stringify({ [`canary-label-${version}`]: true });
  return `-t tagged=canary-tagged-${version} --tag=written=canary-written-${version} -t unused=canary-unused-${version}`;
}

/** Everything that the page can ask about each transaction. */
async function pageAnswers(root: Scratch, argv: string) {
  const { ask, running } = await serve(root, argv);
  const timeline = await ask("timeline");
  const answers = [timeline, await ask("states"), await ask("workflow")];
  const moments = timeline.runs.flatMap(({ id }) => [{ at: id }, { from: id }, { plan: id }]);
  for (const moment of [...moments, { plan: "saved" }]) {
    answers.push(await ask("scene", moment), await ask("summary", moment));
    for (const address of ["app", "before", "after", "file", "keyed", "password", "remote"])
      answers.push(await ask("detail", { ...moment, address }));
  }
  running.signal("SIGINT");
  return answers.map((answer) => JSON.stringify(answer)).join("\n");
}

/** These ask a registry, and read nothing but the providers that a root imports. */
const ONLINE = ["providers:lock", "providers:mirror"];

providerTest("no canary gets out by a command, the page or a file, unless it is asked for", async () => {
  const root = scratch(
    { "main.cue": CANARIES, "real.cue": REAL_PROVIDERS, "../base/main.cue": BASE },
    { ...providerEnv, LATER },
  );
  // As in CI, where a cache must lie inside the checkout.
  root.env.PRAVO_HOME = root.path("pravo-home");
  const { seen, run, leaks, onDisk } = witness(root);
  const cloud = new Cloud(root.path("../cloud"));
  const idOf = (name: string) => String(cloud.objects().find((object) => object.name === name)?.id);
  await run("-C ../base init");
  await run("-C ../base apply --auto-approve", 0, { env: { REMOTE: "canary-remote-1" } });
  await run("init");
  await run(`import password canary-imported ${provide(root, 1)}`);
  await run(`apply --auto-approve -vv ${provide(root, 1)}`);
  await run("state tag first");
  await run(`plan --out early.plan --replace before ${provide(root, 1)}`);

  const marking = seen.length;
  root.edit("main.cue", 'name: "LATER"', 'name: "LATER", sensitive: true');
  root.edit("main.cue", "before: pravo.#Value & {", 'after: pravo.#Value & {$from: "before", ');
  const tags = provide(root, 2);
  await run(`plan --json --out change.plan ${tags}`);
  for (const format of ["text", "markdown", "tofu"]) await run(`show change.plan --format ${format}`);
  await run("apply change.plan --json -t written=canary-written-2 -t unused=canary-unused-2");
  cloud.edit(idOf("db"), { secret: "canary-tagged-3" });
  await run(`drift ${tags}`, 2);
  await run(`refresh --auto-approve ${tags}`);
  await run(`state rm api ${tags}`);
  await run(`import api ${idOf("api")} ${tags}`);
  await run(`state mv copy duplicate ${tags}`);
  await run(`rollback --to first --auto-approve ${provide(root, 1)}`);
  await run(`revert head --auto-approve --allow-differences ${provide(root, 2)}`);
  await run(`revert head --auto-approve --allow-differences ${provide(root, 1)}`);
  await run("state rollback --to head~1 --auto-approve");
  await run("state unlock --stale");
  await run("state repair");

  root.write({ "keys.cue": "package main\nfor key, _ in _labels {(key): $random.#Resource.random_pet}\n" });
  expect(await run(`plan ${tags}`, 6)).toContain("sensitive");
  root.write({ "keys.cue": null });

  const applied = (await root.json("state log --kind apply")).at(-1).id;
  const readers = [
    `validate ${tags}`,
    `why db app password ${tags}`,
    "show early.plan",
    `show ${applied}`,
    "status",
    "state blame before --at first",
    "state dependents db",
    "state diff first",
    "state diff @0 head~1 --spec",
    "state graph",
    "state list",
    "state locks",
    "state log --patch",
    "state machine",
    "state query resources --at first",
    "state replay",
    "state show app",
    "state verify",
  ];
  const others = [
    `eval ${tags}`,
    "output",
    "output --at first",
    "state events",
    `show ${applied} --format tofu`,
  ];
  const tools = [
    "fmt",
    "gen",
    "providers",
    "providers schema local",
    "schema local_file",
    "version",
    "completion bash",
  ];
  for (const command of readers) await Promise.all([run(command), run(`${command} --json`)]);
  for (const command of [...others, ...tools, "__complete state show a"]) await run(command);
  seen.push({ command: "serve", output: await pageAnswers(root, "early.plan") });
  expect(seen.at(-1)?.output).toContain("(sensitive)");

  const asked = ["output dsn", "output --json", "state show app --show-sensitive", "state export-tfstate"];
  for (const command of asked) expect(await root.ok(command), command).toContain("canary-tagged-2");

  await run("state replay --out replayed");
  await run("state pull backup");
  await run("state export-tfstate exported.tfstate --at first");
  await run("state export-tfstate exported.tfstate");
  expect(filesHolding(NEVER_STORED, root.dir, root.path("../home"))).toEqual([]);
  const holders = onDisk([...STORED, LATER]);
  for (const kind of [/\.ldb$/, /checkpoints/, /resources/, /^replayed/, /^backup/])
    expect(holders).toContainEqual(expect.stringMatching(kind));
  const tops = [...new Set(holders.map((path) => path.split("/")[0]))];
  expect(tops.filter((top) => statSync(root.path(top)).mode & 0o077)).toEqual([]);
  const staged = (await root.shell("git init -q && git add -A && git ls-files")).stdout.split("\n");
  const named = ["change.plan", "early.plan", "exported.tfstate", "exported.tfstate.backup"];
  expect(holders.filter((path) => staged.includes(path)).sort()).toEqual(named);
  root.write(Object.fromEntries([...named, ".git", "replayed", "backup"].map((name) => [name, null])));

  root.env.PRAVO_STATE_KEY = "canary-key-1";
  await run("state seal");
  await run(`plan --out sealed.plan ${tags}`);
  await run("state pull copy.state");
  await run("state push copy.state");
  await run("state replay --out replayed");
  await run("destroy --auto-approve");
  await run("state purge db --before head");
  await run("state rekey", 0, { env: { PRAVO_STATE_NEW_KEY: "canary-key-2" } });
  await run("state verify", 1);
  expect(onDisk(["canary-"])).toEqual([]);

  const tfstate = JSON.stringify({ version: 4, serial: 1, lineage: "x", outputs: {}, resources: [IMPORTED] });
  root.write({ "../adopted/old.tfstate": tfstate });
  await run("state import-tfstate old.tfstate --generate main.cue -C ../adopted");
  expect(filesHolding(STORED, root.path("../adopted"))).toEqual(["old.tfstate"]);

  expect(leaks([...STORED, ...NEVER_STORED, ...canaries("key")])).toEqual([]);
  expect(leaks([LATER], marking)).toEqual([]);
  const untried = Object.keys(commands).filter(
    (id) => !seen.some(({ command }) => `${command} `.startsWith(`${id.replace(":", " ")} `)),
  );
  expect(untried).toEqual(ONLINE);
});

const INPUTS = `
tagged: string @tag(tagged)
variable: pravo.#Env & {name: "VARIABLE"}
fleeting: pravo.#SecretEnv & {name: "FLEETING"}
`;
const inputs = {
  tags: { tagged: "canary-tagged" },
  env: { VARIABLE: "canary-variable", FLEETING: "canary-fleeting" },
};

providerTest("no error gives a secret away", async () => {
  const base = `${INPUTS}
key: $local.#Resource.local_sensitive_file & {filename: "../key", content: tagged}
other: $local.#Resource.local_sensitive_file & {filename: "../other", content: variable.value}
`;
  const root = await estate(base);
  const driver = new Driver(root);
  await driver.apply({}, inputs);
  const mistakes = {
    'key: content: =~"^[0-9]+$"': "out of bound",
    'other: content: "other"': "conflicting values",
    'fleeting: value: "other"': "conflicting values",
    "length: key.content + 1": "invalid operands",
    "table: {a: 1}, found: pravo.#Output & {value: table[key.content]}": "found",
    'refusal: error("bad: \\(key.content)")': "refusal",
    "named: (key.content): pravo.#Value": "sensitive",
    "kept: pravo.#Value & {input: fleeting.value}": "ephemeral",
    'read: $local.#Data.local_file & {filename: "missing/\\(key.content)"}': "open (sensitive)",
    'made: $local.#Resource.local_file & {filename: "main.cue/\\(key.content)/x", content: "x"}': "made",
    "sum: pravo.#Digest & {files: [key.content]}": "matches no file",
  };
  for (const [mistake, expected] of Object.entries(mistakes)) {
    root.declare(base + mistake);
    const { message, hint } = await driver.apply({}, inputs).catch((error) => error);
    expect.soft(message, mistake).toContain(expected);
    expect.soft(`${message} ${hint}`, mistake).not.toContain("canary-");
  }
  expect(await root.ok("state events")).not.toContain("canary-");
});

test("an input is not recorded by a run that does not get to its secret use, or that comes after the last", async () => {
  const unrelated = `${INPUTS}\n$test: directory: "../cloud"\nfirst: pravo.#Value\n`;
  const root = scratch({
    "main.cue": withTestProvider(`${unrelated}
later: (first.id): $test.#Resource.test_object & {name: "db", password: tagged + variable.value}`),
  });
  const driver = new Driver(root);
  const holders = () => filesHolding(["canary-"], root.dir);
  await driver.init();
  await driver.apply({ targets: ["first"] }, inputs);
  expect(holders()).toEqual([]);
  expect(await driver.apply({ replace: ["first"] }, inputs)).toMatchObject({ added: 2 });
  expect(holders()).toEqual([]);
  await driver.run((each) => each.plan({ out: "change.plan", replace: ["later"] }), inputs);
  await driver.run((each) => each.applySaved("change.plan", { approve }), inputs);
  expect(holders()).toEqual([]);
  root.write({ "main.cue": withTestProvider(unrelated) });
  expect(await driver.apply({}, inputs)).toMatchObject({ destroyed: 1 });
  expect(holders()).toEqual([]);
});
