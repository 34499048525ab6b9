/** What to use in place of the commands and flags of OpenTofu that pravo does not have. */
const COUNTERPARTS = new Map([
  ["console", '"pravo eval -e EXPR"'],
  ["force-unlock", '"pravo state unlock ADDR"'],
  ["taint", '"pravo apply --replace ADDR"'],
  ["workspace", "$environments and --env NAME"],
  ["-backend-config", "$settings.state, which may read tags"],
  ["-input", "--auto-approve to run unattended"],
  ["-var", "-t KEY=VALUE, which fills @tag(KEY)"],
  ["-var-file", "$environments and --env NAME"],
]);

export function counterpartHint(word: string): string | undefined {
  const counterpart = COUNTERPARTS.get(word.replace(/^--/, "-"));
  return counterpart && `In pravo, use ${counterpart}.`;
}
