/** What to use in place of the commands and flags of OpenTofu that pravo does not have. */
const COUNTERPARTS = new Map([
  ["console", '"pravo eval -e EXPR"'],
  ["force-unlock", '"pravo state unlock ADDR"'],
  ["taint", '"pravo apply --replace ADDR"'],
  ["workspace", "$environments and --env NAME"],
  ["-backend-config", "$settings.state, which may read tags"],
  ["-lock", "--lock-timeout to wait for another apply; plans and reads need no lock"],
  ["-var", "-t KEY=VALUE, which fills @tag(KEY)"],
  ["-var-file", "$environments and --env NAME"],
]);

export function counterpartHint(word: string): string | undefined {
  if (/^--?input$/.test(word)) return "Leave it out. To apply unattended, use --auto-approve.";
  const counterpart = COUNTERPARTS.get(word.replace(/^--/, "-"));
  return counterpart && `In pravo, use ${counterpart}.`;
}
