// What pravo writes into a checkout must not reach a commit, or another user of the machine.
import { once } from "node:events";
import { mkdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { estate } from "../support/estate.ts";
import { filesHolding } from "./disk.ts";

test("a replay, a copy and a download are private and ignored by git", async () => {
  const server = createServer((_, response) => response.end("key=hunter2")).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const root = await estate(
    `
password: pravo.#Env & {name: "PASSWORD", sensitive: true}
db: pravo.#Value & {input: password.value}
bundle: pravo.#Digest & {url: "http://127.0.0.1:${(server.address() as AddressInfo).port}/bundle"}
app: pravo.#Value & {input: bundle.hex}`,
    {},
    { PASSWORD: "hunter2" },
  );
  await root.apply();
  mkdirSync(root.path("prepared"), { mode: 0o755 });
  for (const command of ["replay --out new/then", "replay --out prepared", "pull backup"])
    await root.ok(`state ${command}`);

  const holders = filesHolding(["hunter2"], root.dir);
  for (const directory of ["pravo.state", "new/then", "prepared", "backup", ".pravo/downloads"]) {
    expect(holders).toContainEqual(expect.stringContaining(`${directory}/`));
    expect([directory, statSync(root.path(directory)).mode & 0o777]).toEqual([directory, 0o700]);
  }
  const staged = (await root.shell("git init -q && git add -A && git ls-files")).stdout.split("\n");
  expect(staged).toContain("main.cue");
  expect(staged.filter((path) => holders.includes(path))).toEqual([]);
});

test("no state is made in a repository, or under rules by which git would take it", async () => {
  const files = {
    "repo/.git/HEAD": "",
    "rules/.gitignore": "*.tmp\n",
    "kept/.gitignore": "*\n!.gitignore\n",
  };
  const root = await estate("db: pravo.#Value", files);
  await root.apply();
  for (const name of ["repo", "rules"])
    expect((await root.run(`state pull ${name}`)).stderr).toContain(`${name} is not a state`);
  await root.ok("state pull kept");
});
