import { expect } from "vitest";
import { scratch } from "../support/cli.ts";
import { providerEnv, providerTest } from "../support/providers.ts";

// The provider names the directory that it cannot make, which is only a part of the path that it was given.
const SPECIFICATION = `package main
import "pravo.dev/pravo"
import "pravo.dev/providers/hashicorp/local"
$local: local.#Provider
_tag: string @tag(token)
plain: pravo.#Env & {name: "PLAIN"}
marked: pravo.#Env & {name: "MARKED", sensitive: true}
login: $local.#Resource.local_sensitive_file & {filename: "login", content: "\\(_tag):\\(plain.value)"}
copy: $local.#Resource.local_file & {
	filename: "\\(login.filename)-\\(_tag)-\\(plain.value)-\\(marked.value)/inner/file"
	content:  login.id
}
`;

providerTest("a secret input is masked in an error though it was sent within a longer text", async () => {
  const env = { ...providerEnv, PLAIN: "canary2", MARKED: "canary3" };
  const root = scratch({ "main.cue": SPECIFICATION, "login-canary1-canary2-canary3": "in the way" }, env);
  await root.ok("init");
  const { code, output } = await root.run("apply --auto-approve -t token=canary1");
  expect(code).toBe(1);
  for (const told of [output, await root.ok("state events"), await root.ok("state log")]) {
    expect(told).toContain("mkdir login-(sensitive)-(sensitive)-(sensitive): not a directory");
    expect(told).not.toContain("canary");
  }
});

providerTest(
  "a refusal names its line, and the log says why an apply failed and how to go back",
  async () => {
    const root = scratch(
      {
        "main.cue": `package main
import "pravo.dev/providers/hashicorp/local"
$local: local.#Provider
conf: $local.#Resource.local_file & {filename: "a.conf", content: "a", file_permission: "0644"}`,
      },
      providerEnv,
    );
    await root.ok("init");
    await root.ok("apply --auto-approve");
    root.edit("main.cue", "0644", "rw");
    expect((await root.run("plan")).stderr).toMatch(/^Error: conf.file_permission: [^]*\n {4}main.cue:4:7\n/);

    root.edit("main.cue", '"rw"', '"0644"');
    root.edit("main.cue", "a.conf", "main.cue/a.conf");
    expect(await root.run("apply --auto-approve")).toMatchObject({ code: 1 });
    expect(await root.ok("state log conf")).toMatch(/^ {4}error: conf: provider local: .*not a directory$/m);
    expect(await root.json("state log conf")).toEqual([
      expect.objectContaining({ errors: [expect.stringContaining("not a directory")] }),
      expect.not.objectContaining({ errors: expect.anything() }),
    ]);
    expect((await root.json("status")).next).toContain("pravo rollback --to head");
  },
);
