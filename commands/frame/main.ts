import { resolve } from "node:path";
import { Config, Errors, settings } from "@oclif/core";
import { basename, dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import packageJson from "../../package.json" with { type: "json" };
import { messageOf, PravoError } from "../../src/model/diagnostic.ts";
import { closest } from "../../src/model/suggestion.ts";
import { logicalPath } from "../../src/system/paths.ts";
import { readArguments, splitCommand } from "./argv.ts";
import { globalFlags, SHIELD } from "./command.ts";
import { counterpartHint } from "./counterparts.ts";
import { reportFailure, type Reporting } from "./failure.ts";
import { restrainLargeHeap } from "./heap.ts";
import { childrenOf, HelpPages } from "./help.ts";
import { withChoiceOfState } from "./suggestions.ts";
import { stderr, stdout } from "./terminal.ts";

/** Runs one command line and sets the exit code. `entry` is the module that exports `commands`. */
export async function runCommandLine(argv: readonly string[], entry: string): Promise<void> {
  const reporting: Reporting = { json: false, trace: false };
  process.on("uncaughtException", (error) => process.exit(reportFailure(error, reporting)));
  restrainLargeHeap();
  try {
    process.exitCode = await dispatch(await loadConfig(entry), argv, reporting);
  } catch (error) {
    process.exitCode = reportFailure(error, reporting);
  }
  await stdout.flush();
  const lost: unknown = stdout.closed.reason;
  // A reader that has seen enough closes the pipe. Any other lost output is a failure.
  if (lost instanceof Error && !("code" in lost && lost.code === "EPIPE")) {
    const failure = new PravoError("failure", `cannot write the output: ${lost.message}`);
    process.exitCode ||= reportFailure(failure, reporting);
  }
}

function loadConfig(entry: string): Promise<Config> {
  settings.enableAutoTranspile = false;
  // Without it oclif asks for the user's shell, which throws under a user id that has no account.
  process.env.SHELL ??= "/bin/sh";
  const oclif = {
    commands: { strategy: "explicit", target: basename(entry), identifier: "commands" },
    topicSeparator: " ",
    topics: { state: { description: "Read and edit the state and its history." } },
  } as const;
  const { name, version } = packageJson;
  const pjson = { name, version, type: "module", oclif };
  return Config.load({ root: dirname(entry), pjson, userPlugins: false, devPlugins: false });
}

async function dispatch(config: Config, argv: readonly string[], reporting: Reporting): Promise<number> {
  const words = argv.map((word, index) => (index === 0 && /^--?version$/.test(word) ? "version" : word));
  if (words[0] === "help") words[0] = "--help";
  const { path, rest } = splitCommand(words, config.commandIDs, globalFlags);
  const id = path.join(":");
  const command = config.findCommand(id);
  const { flags, operands, mistake } = readArguments(rest, command?.flags ?? globalFlags);

  // What `output` prints is read as a value, so an error must not appear there.
  reporting.json = flags.includes("--json") && id !== "output";
  reporting.trace = flags.includes("--vv") || process.env.PRAVO_LOG === "trace";
  if (flags.includes("--no-color")) stdout.colour = stderr.colour = false;
  stdout.complete = stderr.complete = (text) => withChoiceOfState(text, flags, config);

  const [stray] = operands;
  if (stray !== undefined && childrenOf(config, id).length > 0) {
    const earlier = readArguments(rest.slice(0, rest.indexOf(stray)), globalFlags);
    if (!earlier.mistake) throw unknownCommand(config, path, stray);
  }
  if (flags.includes("--help") || (!command && !mistake)) {
    const width = Math.min(stdout.isTerminal ? stdout.size.columns : 100, 120);
    stdout.write(new HelpPages(config, { colour: stdout.colour, width }).page(id));
    return 0;
  }
  const hint = `Run "${["pravo", ...path].join(" ")} --help" for usage.`;
  if (mistake) throw new PravoError("failure", mistake.message, { hint: mistake.hint ?? hint });

  const directory = flags.find((flag) => flag.startsWith("--chdir="))?.slice("--chdir=".length);
  if (directory !== undefined) enter(directory);
  try {
    const loaded = await config.findCommand(id, { must: true }).load();
    // `Command.run` would load the configuration a second time.
    const instance = Reflect.construct(loaded, [[...flags, "--", ...operands], config]) as { run(): unknown };
    const code: unknown = await instance.run();
    return typeof code === "number" ? code : 0;
  } catch (error) {
    throw error instanceof Errors.CLIError ? new PravoError("failure", usageMessage(error), { hint }) : error;
  }
}

function enter(directory: string): void {
  try {
    // As a shell's `cd` does, so that the path through any symbolic link stays known.
    const logical = resolve(logicalPath(process.cwd(), process.env["PWD"]), directory);
    process.chdir(directory);
    process.env["PWD"] = logical;
  } catch (error) {
    const reason = /^\w+: ([^,]+)/.exec(messageOf(error))?.[1] ?? messageOf(error);
    throw new PravoError("failure", `cannot change to the directory ${directory}: ${reason}`);
  }
}

function unknownCommand(config: Config, path: readonly string[], word: string): PravoError {
  const sibling = closest(word, childrenOf(config, path.join(":")));
  const elsewhere = config.commandIDs.find((id) => id.split(":").at(-1) === word);
  const meant = elsewhere?.replaceAll(":", " ") ?? (sibling && [...path, sibling].join(" "));
  return new PravoError("failure", `unknown command "${[...path, word].join(" ")}"`, {
    hint:
      counterpartHint(word) ??
      (meant ? `Did you mean "pravo ${meant}"?` : `Run "${["pravo", ...path].join(" ")} --help" for a list.`),
  });
}

/** oclif's complaint as one plain sentence. */
function usageMessage({ message }: Error): string {
  return stripVTControlCharacters(message.replaceAll(SHIELD, ""))
    .replace(/\n+(See more help|Note:)[^]*/, "")
    .replace(/^The following errors? occurred:\s+/, "")
    .replace(/^Missing \d+ required args?:\n(\S+)[^]*/, (_, name: string) => `missing ${name.toUpperCase()}`)
    .replace(/^Missing required flag /, "missing --")
    .replace(/^[A-Z]/, (first) => first.toLowerCase());
}
