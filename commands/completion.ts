import type { Command, Interfaces } from "@oclif/core";
import { globalFlags, operand, PravoCommand } from "./frame/command.ts";
import { BARE_VALUES, splitCommand } from "./frame/argv.ts";
import { childrenOf } from "./frame/help.ts";
import { stdout } from "./frame/terminal.ts";

/** Each script hands the words so far to `pravo __complete`, and offers files where that has nothing. */
const SCRIPTS = new Map([
  [
    "bash",
    `_pravo() {
  # COMP_WORDS is split at each "=", and bash replaces only what follows the last one.
  # The dot keeps an empty last word.
  local words
  read -ra words <<<"\${COMP_LINE:0:COMP_POINT}."
  words[\${#words[@]}-1]=\${words[\${#words[@]}-1]%.}
  COMPREPLY=($(pravo __complete -- "\${words[@]:1}" 2>/dev/null))
  COMPREPLY=("\${COMPREPLY[@]#*=}")
}
complete -o default -F _pravo pravo`,
  ],
  [
    "zsh",
    `_pravo() {
  local -a offers
  offers=(\${(f)"$(pravo __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#offers )); then compadd -a offers; else _files; fi
}
compdef _pravo pravo`,
  ],
  [
    "fish",
    `function __pravo_offers
  set -l partial (commandline -ct)
  set -l offers (pravo __complete -- (commandline -opc)[2..] "$partial" 2>/dev/null)
  if set -q offers[1]; printf '%s\\n' $offers; else; __fish_complete_path "$partial"; end
end
complete -c pravo -f -a '(__pravo_offers)'`,
  ],
]);

export class Completion extends PravoCommand {
  static override summary = "Print a script that completes commands and flags in a shell.";
  static override args = {
    shell: operand({
      required: true,
      options: [...SCRIPTS.keys()],
      description: "The shell to complete in.",
    }),
  };
  static override examples = [
    {
      description: "In ~/.bashrc or, after compinit, with zsh in ~/.zshrc",
      command: 'eval "$(pravo completion bash)"',
    },
    { description: "In ~/.config/fish/config.fish", command: "pravo completion fish | source" },
  ];

  async run(): Promise<void> {
    const { args } = await this.parse(Completion);
    stdout.print([SCRIPTS.get(args.shell) ?? ""]);
  }
}

export class Complete extends PravoCommand {
  static override hidden = true;
  static override args = { words: operand({ multiple: true }) };

  async run(): Promise<void> {
    const { words = [] } = (await this.parse(Complete)).args;
    const partial = words.at(-1) ?? "";
    stdout.print(
      offers(this.config, words.slice(0, -1), partial).filter((offer) => offer.startsWith(partial)),
    );
  }
}

function offers(config: Interfaces.Config, earlier: readonly string[], partial: string): string[] {
  const { path, rest } = splitCommand(
    earlier[0] === "help" ? earlier.slice(1) : earlier,
    config.commandIDs,
    globalFlags,
  );
  const id = path.join(":");
  const command = config.findCommand(id);
  const flags = Object.entries<Command.Flag.Cached>(command?.flags ?? globalFlags).filter(
    ([, { hidden }]) => !hidden,
  );
  const valuesOf = (written = ""): readonly string[] | undefined => {
    const [, flag] =
      flags.find(([name, { char }]) => [`--${name}`, `-${name}`, `-${char}`].includes(written)) ?? [];
    return flag?.type === "option" ? (flag.options ?? []) : undefined;
  };
  const [, joined] = /^(-[^=]+)=/.exec(partial) ?? [];
  if (joined !== undefined) return (valuesOf(joined) ?? []).map((value) => `${joined}=${value}`);
  if (partial.startsWith("-")) return flags.map(([name]) => `--${name}`);
  const previous = rest.at(-1);
  // A flag whose value is optional takes one only after "=".
  const values = BARE_VALUES.has(previous?.replace(/^-+/, "") ?? "") ? undefined : valuesOf(previous);
  if (values) return [...values];
  return [
    ...childrenOf(config, id),
    ...Object.values<Command.Arg.Cached>(command?.args ?? {}).flatMap(
      (arg): readonly string[] => arg.options ?? [],
    ),
  ];
}
