import { Args, Command, Flags, type Interfaces } from "@oclif/core";

const helpGroup = "global";

export const globalFlags = {
  chdir: Flags.string({
    char: "C",
    helpValue: "DIR",
    summary: "Run as if started in this directory.",
    helpGroup,
  }),
  json: Flags.boolean({ summary: "Print JSON; progress moves to standard error.", helpGroup }),
  "no-color": Flags.boolean({ summary: "Print no colour, also on a terminal.", helpGroup }),
  "show-sensitive": Flags.boolean({ summary: "Print sensitive values.", helpGroup }),
  verbose: Flags.boolean({ char: "v", summary: "Log on standard error; -vv logs more.", helpGroup }),
  vv: Flags.boolean({ hidden: true }),
  actor: Flags.string({
    env: "PRAVO_ACTOR",
    helpValue: "NAME",
    summary: "Who acts, for the log.",
    helpGroup,
  }),
  reason: Flags.string({ env: "PRAVO_REASON", helpValue: "TEXT", summary: "Why, for the log.", helpGroup }),
  help: Flags.boolean({ char: "h", summary: "Show help.", helpGroup }),
};

export type GlobalFlags = Interfaces.InferredFlags<typeof globalFlags>;

/** A command prints through the terminal's channels, throws its errors and returns any other exit code. */
export abstract class PravoCommand extends Command {
  static override baseFlags = globalFlags;

  abstract override run(): Promise<number | void>;
}

/** Unless told not to, oclif fills a missing argument from standard input, where it would eat an approval. */
export const operand = Args.custom<string>({ ignoreStdin: true });
