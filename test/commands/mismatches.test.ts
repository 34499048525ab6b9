import { afterAll, beforeAll, expect, test } from "vitest";
import { Scratch } from "../support/cli.ts";
import { describeWithProviders, providerEnv } from "../support/providers.ts";

const PROVIDERS = `package main
import (
	"pravo.dev/providers/hashicorp/local"
	"pravo.dev/providers/hashicorp/random"
)
$local: local.#Provider
$random: random.#Provider
#File: $local.#Resource.local_file & {filename: "a"}
#Site: {disk!: local.#Provider, page: disk.#Resource.local_file & {filename: "a", content: "b"}}
#Idle: {disk!: local.#Provider}
`;

describeWithProviders("what does not fit is named with its remedy", () => {
  const root = new Scratch({ "providers.cue": PROVIDERS }, providerEnv);
  beforeAll(() => root.ok("init"));
  afterAll(() => root.dispose());

  async function refusal(text: string): Promise<string> {
    root.write({ "main.cue": `package main\n${text}` });
    const { code, stderr } = await root.run("plan");
    expect(code).toBe(6);
    return stderr;
  }

  test("a literal of another kind than the schema's", async () => {
    const stderr = await refusal(`
a: #File & {content: 1, file_permission: 0o644}
b: $random.#Resource.random_string & {length: "4", upper: "true", keepers: on: true}
c: $local.#Resource.local_sensitive_file & {filename: "c", content: 471100}`);
    for (const hint of ['write "1".', "write 4, without", "write true, without", 'write "true".'])
      expect(stderr).toContain(hint);
    expect(stderr).not.toMatch(/"420"|471100/);
  });

  test("a number that is known only after apply, where a string is optional", async () => {
    const stderr = await refusal(`
port: $random.#Resource.random_integer & {min: 1, max: 2}
name: $random.#Resource.random_pet & {prefix: port.result}`);
    expect(stderr).toMatch(/name\.prefix cannot take the number.*interpolate it/s);
  });

  test.each(["#Site", "#Idle"])("another provider than %s takes", async (definition) => {
    const stderr = await refusal(`site: ${definition} & {disk: $random}`);
    expect(stderr).toContain("site.disk takes the provider hashicorp/local, and was given hashicorp/random");
    expect(stderr).not.toContain("init");
  });
});
