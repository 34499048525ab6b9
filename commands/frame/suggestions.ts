// A command that pravo suggests must act on the state of the command that suggests it, and not on the default one.
import type { Config } from "@oclif/core";
import { shellWord } from "../../src/model/text.ts";

/** The name of a command at the start of a text, or of a quotation in it. */
const SUGGESTION = /(?<=^|")pravo ((?:state )?[a-z-]+)(?=[ "]|$)(?! --help)/g;

/** Adds `--env` and `--state`, if `given` has them, to each suggested command that takes them. */
export function withChoiceOfState(text: string, given: readonly string[], config: Config): string {
  const choices = given.flatMap((flag) => {
    const [, name, value] = /^--(?:tag=(?=env=))?(env|state)=(.*)$/s.exec(flag) ?? [];
    // Advice that speaks of the flag itself may mean another value.
    return name && value && !text.includes(`--${name}`) ? { name, value } : [];
  });
  return text.replace(SUGGESTION, (command, words: string) => {
    const taken = config.findCommand(words.replace(" ", ":"))?.flags ?? {};
    const added = choices.filter(({ name }) => name in taken);
    return [command, ...added.map(({ name, value }) => `--${name} ${shellWord(value)}`)].join(" ");
  });
}
