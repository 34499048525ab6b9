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

type Flagged = Record<string, unknown>;

/** oclif takes a value such as `-t x` for the next flag. No argument can hold this character, so it can hide the dash. */
export const SHIELD = "\0";

function shielded(word: string, index: number, argv: readonly string[]): string {
  return index < argv.indexOf("--") ? word.replace(/^([^=]*=)-/, `$1${SHIELD}-`) : word;
}

function bared([name, value]: [string, unknown]): [string, unknown] {
  const bare = (each: unknown): unknown => (typeof each === "string" ? each.replace(SHIELD, "") : each);
  return [name, Array.isArray(value) ? value.map(bare) : bare(value)];
}

/** A command prints through the terminal's channels, throws its errors and returns any other exit code. */
export abstract class PravoCommand extends Command {
  static override baseFlags = globalFlags;

  protected override async parse<F extends Flagged, B extends Flagged, A extends Flagged>(
    input?: Interfaces.Input<F, B, A>,
  ): Promise<Interfaces.ParserOutput<F, B, A>> {
    const parsed = await super.parse(input, this.argv.map(shielded));
    return {
      ...parsed,
      flags: Object.fromEntries(Object.entries(parsed.flags).map(bared)) as typeof parsed.flags,
    };
  }

  abstract override run(): Promise<number | void>;
}

/** Unless told not to, oclif fills a missing argument from standard input, where it would eat an approval. */
export const operand = Args.custom<string>({ ignoreStdin: true });
