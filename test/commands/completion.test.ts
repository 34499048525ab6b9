import { expect, test } from "vitest";
import { PRAVO, scratch } from "../support/cli.ts";

/** Calls the function that the script registers, as bash does at a Tab. */
const TAB = `pravo() { "$NODE" "$PRAVO" "$@"; }
eval "$(pravo completion bash)"
COMP_POINT=\${#COMP_LINE}
$(complete -p pravo | cut -d " " -f 5)
echo "\${COMPREPLY[*]}"`;

test.each([
  ["pravo -C dir state lo", "locks log"],
  ["pravo help sta", "state status"],
  ["pravo completion ", "bash zsh fish"],
  ["pravo apply --auto", "--auto-approve"],
  ["pravo plan -format m", "markdown"],
  ["pravo plan --refresh=a", "age all"],
  ["pravo plan --refresh ", ""],
])("bash completes %j", async (line, offers) => {
  const env = { NODE: process.execPath, PRAVO, TAB, COMP_LINE: line };
  expect(await scratch().shell('bash -c "$TAB"', { env })).toMatchObject({ code: 0, output: `${offers}\n` });
});
