import type { Command, Interfaces } from "@oclif/core";
import { globalFlags, operand, PravoCommand } from "./frame/command.ts";
import { BARE_VALUES, readArguments, splitCommand } from "./frame/argv.ts";
import { childrenOf } from "./frame/help.ts";
import type { NameKind } from "./frame/names.ts";
import { stdout } from "./frame/terminal.ts";

/** Each script hands the words so far to `pravo __complete`, and offers files where that has nothing. */
const SCRIPTS = new Map([
  [
    "bash",
    `_pravo() {
  # COMP_WORDS is split at each "=" and ":", and bash replaces only what follows the last one.
  # The dot keeps an empty last word.
  local words last kept offer format=%q
  read -a words <<<"\${COMP_LINE:0:COMP_POINT}."
  last=\${words[\${#words[@]}-1]%.}
  case $last in
    \\'*) last=\${last#?} format=%s ;;
    *) kept=\${last%"\${last##*[=:]}"} ;;
  esac
  words[\${#words[@]}-1]=$last
  COMPREPLY=()
  while IFS= read -r offer; do
    printf -v offer $format "\${offer#"$kept"}"
    COMPREPLY+=("$offer")
  done < <(pravo __complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _pravo pravo`,
  ],
  [
    "zsh",
    `_pravo() {
  local -a offers
  offers=(\${(f)"$(pravo __complete -- "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)"})
  if (( $#offers )); then compadd -a offers; else _files; fi
}
compdef _pravo pravo`,
  ],
  [
    "fish",
    `function __pravo_offers
  set -l partial (commandline -ct)
  set -l plain (string unescape -- "$partial")
  set -l offers (pravo __complete -- (commandline -opc)[2..] "$plain" 2>/dev/null)
  if set -q offers[1]; printf '%s\\n' $offers; else; __fish_complete_path "$partial"; end
end
complete -c pravo -f -a '(__pravo_offers)'`,
  ],
]);

export class Completion extends PravoCommand {
  static override summary =
    "Print a script that completes commands, flags, addresses and revisions in a shell.";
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
    const found = await offers(this.config, words.slice(0, -1), partial);
    stdout.print(found.filter((offer) => offer.startsWith(partial)));
  }
}

/** What a flag takes, by the word that help shows for its value. */
const FLAG_NAMES = new Map<unknown, NameKind>([
  ["ADDR", "node"],
  ["REV", "revision"],
]);

/** What an operand takes, by its name after that of its command, or else by its name alone. */
const OPERAND_NAMES = new Map<string, NameKind>([
  ["addr", "record"],
  ["rev", "revision"],
  ["txn", "transaction"],
  ["import addr", "node"],
  ["why addr", "node"],
  ["output name", "output"],
  ["show plan", "transaction"],
  ["state:mv from", "record"],
  ["state:mv to", "node"],
  ["state:diff from", "revision"],
  ["state:diff to", "revision"],
]);

async function offers(
  config: Interfaces.Config,
  earlier: readonly string[],
  partial: string,
): Promise<string[]> {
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
  const given = readArguments(rest, command?.flags ?? globalFlags);
  const names = async (kind: NameKind | undefined): Promise<readonly string[]> =>
    kind ? (await import("./frame/names.ts")).namesOf(kind, given.flags, partial) : [];
  const valuesOf = async (written = ""): Promise<readonly string[] | undefined> => {
    const [, flag] =
      flags.find(([name, { char }]) => [`--${name}`, `-${name}`, `-${char}`].includes(written)) ?? [];
    return flag?.type === "option" ? (flag.options ?? names(FLAG_NAMES.get(flag.helpValue))) : undefined;
  };
  const [, joined] = /^(-[^=]+)=/.exec(partial) ?? [];
  if (joined !== undefined) return ((await valuesOf(joined)) ?? []).map((value) => `${joined}=${value}`);
  if (partial.startsWith("-")) return flags.map(([name]) => `--${name}`);
  const previous = rest.at(-1);
  // A flag whose value is optional takes one only after "=".
  const values = BARE_VALUES.has(previous?.replace(/^-+/, "") ?? "") ? undefined : await valuesOf(previous);
  if (values) return [...values];

  const operands = Object.entries<Command.Arg.Cached>(command?.args ?? {});
  const [name = "", arg] =
    operands[given.operands.length] ?? operands.find(([, { multiple }]) => multiple) ?? [];
  // `show` takes a file too, and files are offered only where nothing else is.
  const isFile = id === "show" && !/^[\da-f]{2}/.test(partial);
  const kind = isFile ? undefined : (OPERAND_NAMES.get(`${id} ${name}`) ?? OPERAND_NAMES.get(name));
  return [...childrenOf(config, id), ...(arg?.options ?? (await names(kind)))];
}
