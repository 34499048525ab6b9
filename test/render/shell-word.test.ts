import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { shellWord } from "../../src/model/text.ts";
import { inert } from "../../src/render/text.ts";
import { scratch } from "../support/cli.ts";

const WORDS = [
  "a=b",
  "",
  "~",
  "=ls",
  "it's $(me) `too`",
  "a\\",
  "b;echo ran #",
  "\\\\'",
  "a\tb\n",
  "\r1\u001b\u202eé",
];

const shells = ["sh", "bash", "zsh", "fish"].filter((shell) => !spawnSync(shell, ["--version"]).error);

test.each(shells)("%s reads the words of a command that was shown as they were meant", (shell) => {
  const shown = inert(`printf '<%s>' ${WORDS.map(shellWord).join(" ")}`);
  const env = { ...scratch().env, LC_ALL: "C.UTF-8" };
  const { stdout } = spawnSync(shell, ["-c", shown], { encoding: "utf8", env });
  expect(stdout).toBe(WORDS.map((word) => `<${word}>`).join(""));
});
