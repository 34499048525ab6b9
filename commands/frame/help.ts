import { CommandHelp, Help, type Command, type Config, type Interfaces } from "@oclif/core";
import { globalFlags } from "./command.ts";

/** The commands of the top level in the order of a day's work, then those of each topic. */
export const SECTIONS: ReadonlyMap<string, ReadonlyMap<string, readonly string[]>> = new Map([
  [
    "",
    new Map([
      [
        "Change infrastructure",
        ["init", "plan", "apply", "destroy", "refresh", "import", "rollback", "revert"],
      ],
      ["See how things stand", ["status", "output", "show", "drift", "why", "serve", "state"]],
      ["Work on the specification", ["validate", "eval", "fmt", "schema", "providers", "gen"]],
    ]),
  ],
  [
    "state",
    new Map([
      ["Read the records", ["list", "show", "graph", "dependents", "query"]],
      ["Read the history", ["log", "diff", "blame", "events", "replay", "machine", "tag"]],
      ["Edit the records", ["mv", "rm", "rollback"]],
      ["Protect secrets", ["seal", "rekey", "purge"]],
      ["Look after the store", ["verify", "repair", "locks", "unlock", "pull", "push"]],
      ["Move from and to OpenTofu", ["import-tfstate", "export-tfstate"]],
    ]),
  ],
]);

/** Leaves the global flags to the top-level page, and says what a command does before how. */
class CommandPage extends CommandHelp {
  protected override defaultUsage(): string {
    const operands = Object.values(this.command.args).map(({ name, required, multiple }) => {
      const word = name.toUpperCase() + (multiple ? "..." : "");
      return required ? word : `[${word}]`;
    });
    return [...operands, "[FLAGS]"].join(" ");
  }

  protected override description(): string | undefined {
    return this.command.description && this.wrap(this.command.description);
  }

  protected override examples(examples: Command.Example[] | string | undefined): string | undefined {
    if (!Array.isArray(examples)) return undefined;
    return examples
      .map((example) =>
        typeof example === "string" ? `$ ${example}` : `# ${example.description}\n$ ${example.command}`,
      )
      .join("\n\n");
  }

  protected override groupFlags(flags: Command.Flag.Any[]): ReturnType<CommandHelp["groupFlags"]> {
    return super.groupFlags(flags.filter(({ name }) => !(name in globalFlags)));
  }

  globalFlags(): string {
    const flags = Object.entries(globalFlags).flatMap(([name, flag]) =>
      flag.hidden ? [] : { ...flag, name },
    );
    return this.section("GLOBAL FLAGS", this.flags(flags) ?? []);
  }
}

export class HelpPages extends Help {
  constructor(config: Config, options: { colour: boolean; width: number }) {
    super(config, { stripAnsi: !options.colour, maxWidth: options.width, flagSortOrder: "none" });
  }

  /** Texts are shown as they are written, not run as templates. */
  override render = (text: string): string => text;

  /** The page of a command, of a topic, or with the empty id of pravo itself. */
  page(id: string): string {
    const command = this.config.findCommand(id);
    const name = ["pravo", ...id.split(":")].join(" ").trim();
    const listing = this.#listing(id);
    const parts = command
      ? [command.summary, this.#commandPage(command).generate(), ...listing]
      : [this.#summaryOf(id), this.section("USAGE", `$ ${name} COMMAND [FLAGS]`), ...listing];
    const [any] = this.config.commands;
    if (id === "" && any) parts.push(this.#commandPage(any).globalFlags());
    parts.push(
      command
        ? 'Run "pravo --help" for the flags that every command takes.'
        : `Run "${name} COMMAND --help" for a command's flags and examples.`,
    );
    return `${parts.join("\n\n")}\n`;
  }

  #commandPage(command: Command.Loadable): CommandPage {
    const page = new CommandPage({ ...command, id: command.id.replaceAll(":", " ") }, this.config, this.opts);
    page.render = (text) => text.replace("<%= command.id %>", page.command.id);
    return page;
  }

  #summaryOf(id: string): string {
    if (id === "") return "Infrastructure as code in CUE, with a history you can query and roll back.";
    return this.config.findCommand(id)?.summary ?? this.config.findTopic(id)?.description ?? "";
  }

  #listing(topic: string): string[] {
    const prefix = topic === "" ? "" : `${topic}:`;
    const names = childrenOf(this.config, topic);
    const width = Math.max(...names.map((name) => name.length));
    const sections = new Map(SECTIONS.get(topic));
    const placed = [...sections.values()].flat();
    sections.set(
      sections.size > 0 ? "Other commands" : "Commands",
      names.filter((name) => !placed.includes(name)),
    );
    return [...sections].flatMap(([title, members]) => {
      const rows = members
        .filter((name) => names.includes(name))
        .map((name): [string, string] => [name.padEnd(width), this.#summaryOf(prefix + name)]);
      return rows.length > 0 ? this.section(title.toUpperCase(), rows) : [];
    });
  }
}

/** The words that may follow a topic. */
export function childrenOf(config: Interfaces.Config, topic: string): string[] {
  const prefix = topic === "" ? "" : `${topic}:`;
  const below = config.commands.filter(({ id, hidden }) => !hidden && id.startsWith(prefix));
  return [...new Set(below.map(({ id }) => id.slice(prefix.length).replace(/:.*/, "")))];
}
