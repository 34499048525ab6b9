import type { Command, Interfaces } from "@oclif/core";
import { globalFlags, operand, PravoCommand } from "./frame/command.ts";
import { splitCommand } from "./frame/argv.ts";
import { childrenOf } from "./frame/help.ts";
import { stdout } from "./frame/terminal.ts";

/** Each script hands the words so far to `pravo __complete`, and offers files where that has nothing. */
const SCRIPTS = new Map([
  [
    "bash",
    `_pravo() {
  local IFS=$'\\n'
  COMPREPLY=($(pravo __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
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
    `complete -c pravo -a '(pravo __complete -- (commandline -opc)[2..] (commandline -ct) 2>/dev/null)'`,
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
  const { path, rest } = splitCommand(earlier, config.commandIDs, globalFlags);
  const id = path.join(":");
  const command = config.findCommand(id);
  const flags = Object.entries<Command.Flag.Cached>(command?.flags ?? globalFlags).filter(
    ([, { hidden }]) => !hidden,
  );
  if (partial.startsWith("-")) return flags.map(([name]) => `--${name}`);
  const [, awaiting] =
    flags.find(([name, { char }]) => [`--${name}`, `-${char}`].includes(rest.at(-1) ?? "")) ?? [];
  if (awaiting?.type === "option") return [...(awaiting.options ?? [])];
  return [
    ...childrenOf(config, id),
    ...Object.values<Command.Arg.Cached>(command?.args ?? {}).flatMap(
      (arg): readonly string[] => arg.options ?? [],
    ),
  ];
}
