// Completion in the shells that have to be installed first. completion.test.ts has bash.
import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { describe, expect, test } from "vitest";
import { PRAVO, scratch } from "../support/cli.ts";
import { condaProgram, fishShell } from "../support/tools.ts";

/** Each prints what a Tab makes of the last word of `$LINE`. */
const SHELLS = [
  {
    name: "fish",
    program: await fishShell(),
    script: 'pravo completion fish | source; complete --do-complete "$LINE"',
  },
  {
    name: "zsh",
    program: await condaProgram("zsh=5.9", "zsh"),
    // It completes only on a terminal. Once Tab has done its work, the line is turned into one that prints it.
    script: `zmodload zsh/zpty
print -r 'autoload -U compinit; compinit -u; eval "$(pravo completion zsh)"; bindkey -e; PS1="ready> "' >~/.zshrc
zpty shell "$PROGRAM" -d -i
zpty -r shell seen '*ready> *'
zpty -w shell "$LINE"$'\\t\\C-a''printf "%s\\n" '$'\\C-e'' >words; exit'
while zpty -r shell seen; do :; done
tail -n 1 words`,
  },
];

describe.each(SHELLS)("$name", ({ program, script }) => {
  test.skipIf(!program).each([
    ["pravo -C dir state bl", "blame"],
    ["pravo apply --auto", "--auto-approve"],
    ["pravo plan --format m", "markdown"],
    ["pravo plan --refresh=ex", "--refresh=expired"],
    ["pravo apply rel", "release.plan"],
  ])("completes %j", async (LINE, word) => {
    const root = scratch({ "release.plan": "", "../bin/pravo": '#!/bin/sh\nexec "$NODE" "$PRAVO" "$@"\n' });
    chmodSync(root.path("../bin/pravo"), 0o755);
    const PATH = [root.path("../bin"), process.env.PATH].join(delimiter);
    const env = {
      PATH,
      NODE: process.execPath,
      PRAVO,
      PROGRAM: program,
      SCRIPT: script,
      LINE,
      TERM: "xterm",
    };
    expect(await root.shell('"$PROGRAM" -c "$SCRIPT"', { env })).toMatchObject({
      code: 0,
      stdout: `${word}\n`,
    });
  });
});
