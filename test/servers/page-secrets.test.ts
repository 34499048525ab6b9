import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { withTestProvider } from "../support/test-provider.ts";
import { serve } from "../viewer/support.ts";

const SPECIFICATION = withTestProvider(`
_token: string @tag(token)
_owner: string @tag(owner)
given: pravo.#Env & {name: "KEY", sensitive: true}
db: $test.#Resource.test_object & {name: "db", value: _owner, secret: _token, rule: [{text: "a", key: given.value}]}
app: pravo.#Value & {input: {url: "db://\\(db.secret)", region: "eu"}}
url: pravo.#Output & {value: app.output.url, sensitive: true}
`);

const OWNER = "owner=it's $(me)";
const secrets = (round: number) =>
  [["-t", `token=canary-tag-${round}`, "-t", OWNER], { env: { KEY: `canary-env-${round}` } }] as const;

test.each([
  ["an open", {}],
  ["a sealed", { PRAVO_STATE_KEY: "canary-passphrase" }],
])("no answer about %s state or its saved plan holds a secret", async (_, env) => {
  const root = scratch({ "main.cue": SPECIFICATION }, env);
  await root.ok("init");
  for (const [round, command] of [
    "apply --auto-approve",
    "apply --auto-approve",
    "plan --out next.plan",
  ].entries()) {
    const [tags, options] = secrets(round);
    await root.ok([...command.split(" "), ...tags], options);
  }
  expect(await root.ok(["state", "show", "app", "--show-sensitive", "--state", "pravo.state"])).toContain(
    "canary-tag-1",
  );

  const [tags, options] = secrets(2);
  const [plain, withPlan] = [await serve(root, tags, options), await serve(root, "next.plan", options)];
  const timeline = await plain.ask("timeline");
  const ids = timeline.runs.map(({ id }) => id);
  expect(ids).toHaveLength(3);
  const about = async ({ ask }: typeof plain, moment: Record<string, string>) => [
    await ask("scene", moment),
    await ask("summary", moment),
    await ask("detail", { ...moment, address: "db" }),
    await ask("detail", { ...moment, address: "app" }),
  ];
  const answers = [timeline, await plain.ask("states"), await plain.ask("workflow")];
  for (const id of ids)
    for (const name of ["at", "from", "plan"]) answers.push(...(await about(plain, { [name]: id })));
  const saved = await about(withPlan, { plan: "saved" });

  expect([...answers, ...saved].filter(({ message }) => message)).toEqual([]);
  for (const told of [JSON.stringify(answers), JSON.stringify(saved)]) {
    expect(told).toContain("(sensitive)");
    expect(told).toContain('\\"eu\\"');
    expect(told).not.toContain("canary");
  }

  const { command } = (await plain.ask("summary", { from: ids[0] })).rollback;
  const words = await root.shell(`pravo() { printf '%s\\n' "$@"; }; ${command}`);
  expect(words.stdout.trimEnd().split("\n")).toEqual(["rollback", "--to", ids[0], "-t", OWNER]);
  expect(await plain.ask("timeline", { version: timeline.version })).toBeNull();
});
