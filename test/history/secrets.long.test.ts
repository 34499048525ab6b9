import { expect, test } from "vitest";
import { commands } from "../../commands/index.ts";
import { scratch, type RunOptions, type Scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";
import { Cloud, withTestProvider } from "../support/test-provider.ts";
import { filesHolding, holds } from "./disk.ts";
import { approve, Driver } from "./driver.ts";

/** Runs commands, and keeps all that they print. */
function witness(root: Scratch) {
  const seen: { command: string; output: string }[] = [];
  return {
    seen,
    run: async (command: string, code = 0, options?: RunOptions) => {
      const { output, ...result } = await root.run(command, options);
      expect(result.code, `${command}\n${output}`).toBe(code);
      seen.push({ command, output });
      return output;
    },
    leaks: (secrets: readonly string[]) =>
      seen.flatMap(({ command, output }) =>
        output
          .split("\n")
          .flatMap((line) => (secrets.some((each) => holds(line, each)) ? `${command}: ${line}` : [])),
      ),
    onDisk: (secrets: readonly string[]) => filesHolding(secrets, root.dir, String(root.env.HOME)),
  };
}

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
variable: pravo.#Env & {name: "VARIABLE"}
flagged: pravo.#Env & {name: "FLAGGED", sensitive: true}
fleeting: pravo.#SecretEnv & {name: "FLEETING"}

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
dsn: pravo.#Output & {value: app.payload.dsn}`);

const STORED = ["tagged", "variable", "flagged"];
const NEVER_STORED = ["login", "written", "fleeting"];

const canaries = (names: readonly string[], ...versions: number[]) =>
  versions.flatMap((version) => names.map((name) => `canary-${name}-${version}`));

/** Puts one version of the variables in the root's environment, and returns the tags. */
function provide(root: Scratch, version: number) {
  for (const name of ["login", "variable", "flagged", "fleeting"])
    root.env[name.toUpperCase()] = `canary-${name}-${version}`;
  return `-t tagged=canary-tagged-${version} --tag=written=canary-written-${version}`;
}

/** These read neither a state nor a value of the specification. servers/page-secrets.test.ts covers `serve`. */
const BESIDE_THE_POINT =
  /^(__complete|completion|fmt|gen|providers.*|schema|version|state:import-tfstate|serve)$/;

test("a canary is printed by no command unless asked for, and once sealed is in no file", async () => {
  const root = scratch({ "main.cue": CANARIES });
  const { seen, run, leaks, onDisk } = witness(root);
  const cloud = new Cloud(root.path("../cloud"));
  const idOf = (name: string) => String(cloud.objects().find((object) => object.name === name)?.id);
  await run("init");
  await run(`apply --auto-approve -vv ${provide(root, 1)}`);
  await run("state tag first");
  const tags = provide(root, 2);
  await run(`plan --json --out ../change.plan ${tags}`);
  await run("show ../change.plan");
  await run("show ../change.plan --format tofu");
  await run("apply ../change.plan --json -t written=canary-written-2");
  cloud.edit(idOf("db"), { secret: "canary-tagged-3" });
  await run(`drift ${tags}`, 2);
  await run(`why db app ${tags}`);
  await run(`refresh --auto-approve ${tags}`);
  await run(`state rm api ${tags}`);
  await run(`import api ${idOf("api")} ${tags}`);
  await run(`state mv copy duplicate ${tags}`);
  await run(`rollback --to first --auto-approve ${provide(root, 1)}`);
  await run("state rollback --to head~1 --auto-approve");
  await run("state unlock --stale");
  await run("state repair");
  await Promise.all(
    [
      `validate ${tags}`,
      `eval ${tags}`,
      "output",
      "status",
      "state blame app",
      "state dependents db",
      "state diff @0 head~1 --spec",
      "state events",
      "state graph",
      "state list",
      "state locks",
      "state log --patch",
      "state machine --json",
      "state query resources",
      "state show app",
    ].map((command) => run(command)),
  );

  const revealed = await Promise.all(
    ["output dsn", "output --json", "state show app --show-sensitive", "state export-tfstate"].map(
      (command) => root.ok(command),
    ),
  );
  expect(revealed.filter((output) => !output.includes("canary-tagged-2"))).toEqual([]);
  expect(filesHolding(canaries(NEVER_STORED, 1, 2), root.path(".."))).toEqual([]);
  for (const kind of [/\.ldb$/, /checkpoints/, /resources/])
    expect(onDisk(canaries(STORED, 1, 2))).toContainEqual(expect.stringMatching(kind));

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
  expect(leaks(["canary-"])).toEqual([]);

  const untried = Object.keys(commands).filter(
    (id) => !seen.some(({ command }) => `${command} `.startsWith(`${id.replace(":", " ")} `)),
  );
  expect(untried.filter((id) => !BESIDE_THE_POINT.test(id))).toEqual(["state:export-tfstate"]);
}, 600_000);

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
