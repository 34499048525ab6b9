// docs/commands.md is made from the commands. Refresh it with `npx vitest run commands/reference --update`.
import { expect, test } from "vitest";
import { globalFlags } from "../../commands/frame/command.ts";
import { specificationFlags } from "../../commands/frame/flags.ts";
import { SECTIONS } from "../../commands/frame/help.ts";
import { commands } from "../../commands/index.ts";

const shown = Object.entries(commands).filter(([, command]) => !command.hidden);
const cell = (text: string) => text.replaceAll("|", "\\|");
/** Flags, variables and quoted commands are set as code. */
const prose = (text: string) =>
  text.replace(
    /"(pravo [^"]*)"|(\{"resources.*\}|\$import: "ID"|\$from: "OLD"|(?<![\w-])--?[a-z][\w-]*|PRAVO_\w+|[$@]\w+(?:\(.*?\))?)/g,
    (_, command, word) => `\`${command ?? word}\``,
  );

function table(heading: string, rows: string[][]): string[] {
  if (rows.length === 0) return [];
  return [
    [`| ${heading} | Meaning |`, "|---|---|", ...rows.map((row) => `| ${row.map(cell).join(" | ")} |`)].join(
      "\n",
    ),
  ];
}

function flagRows(flags: object): string[][] {
  return Object.entries(flags)
    .filter(([, flag]) => !flag.hidden)
    .map(([name, flag]) => {
      const value = name === "refresh" ? `[=${flag.helpValue}]` : flag.helpValue ? ` ${flag.helpValue}` : "";
      const notes = [
        flag.required && "Required.",
        flag.multiple && "Repeats.",
        flag.env && `Also ${flag.env}.`,
      ];
      return [
        `\`${flag.char ? `-${flag.char}, ` : ""}--${name}${value}\``,
        prose([flag.summary, ...notes].filter(Boolean).join(" ")),
      ];
    });
}

/** What test/docs needs, besides its estate, to run a command's examples. */
const MARKS: Record<string, string[]> = {
  apply: ["before: pravo plan --replace web --out release.plan"],
  completion: [
    "check: COMP_LINE='pravo state bl' COMP_POINT=14 _pravo; echo \"offered $COMPREPLY\"",
    "prints: offered blame",
  ],
  import: ["before: echo 'assets: $random.#Resource.random_string & {length: 9}' >> main.cue"],
  "providers:lock": [
    `check: echo locked $(grep -oP '\\w+(?=": +"sha256:)' pravo.lock.cue | sort)`,
    "prints: locked darwin_amd64 darwin_arm64 linux_amd64 linux_arm64 windows_amd64",
  ],
  serve: ["before: pravo plan --replace web --out release.plan", "until: Ctrl-C"],
  show: [
    "before: pravo plan --out release.plan",
    "let: 0a1b2c=$(pravo state log web --limit 1 | grep -oP '^\\w+Z-\\K\\w+')",
    'prints: -> "release 3 on',
  ],
  "state:import-tfstate": [
    "before: pravo state export-tfstate ../terraform.tfstate; mkdir ../new; cd ../new",
  ],
  "state:push": ["before: mv pravo.state ../backup"],
  "state:rekey": ["before: export old=one new=two; PRAVO_STATE_KEY=$old pravo state seal"],
  "state:verify": ["before: cp -r pravo.state ../backup"],
};

/** The examples that need a block of their own. */
const SET_APART: Record<string, { language: string; marks: string[] }> = {
  "pravo completion fish | source": {
    language: "fish",
    marks: ["check: echo offered (complete -C 'pravo state bl')", "prints: offered blame"],
  },
  "pravo state purge --before head": {
    language: "sh",
    marks: [
      "given: estate",
      `before: echo 'token: pravo.#Output & {value: "plum-tree"}' >> main.cue; pravo apply; echo 'token: sensitive: true' >> main.cue; pravo apply`,
    ],
  },
  "pravo state events --from head --follow": {
    language: "sh",
    marks: ["meanwhile: pravo apply --replace cache", 'until: "type":"ObjectRecorded"'],
  },
};

function exampleBlocks(id: string, examples): string[] {
  const spelled = (each) => (each.command ? `# ${each.description}\n${each.command}` : each);
  const fenced = (language: string, marks: string[], lines: string[]) =>
    [...marks.map((mark) => `<!-- ${mark} -->`), `\`\`\`${language}`, ...lines, "```"].join("\n");
  const given = `given: ${id === "providers:lock" ? "registry" : "estate"}`;
  const apart = examples.filter((each) => each.command in SET_APART);
  return [
    fenced(
      "sh",
      [given, ...(MARKS[id] ?? [])],
      examples.filter((each) => !apart.includes(each)).map(spelled),
    ),
    ...apart.map((each) =>
      fenced(SET_APART[each.command].language, SET_APART[each.command].marks, [spelled(each)]),
    ),
  ];
}

function entry(id: string, command): string[] {
  const operands = Object.entries(command.args).map(([name, { required, multiple, description }]) => {
    const word = name.toUpperCase() + (multiple ? "..." : "");
    return { word, usage: required ? word : `[${word}]`, description };
  });
  const own = Object.entries(command.flags ?? {}).filter(([name]) => !(name in specificationFlags));
  return [
    `### ${["pravo", ...id.split(":"), ...operands.map(({ usage }) => usage)].join(" ")}`,
    prose([command.summary, command.description].filter(Boolean).join(" ")),
    ...table("Argument or flag", [
      ...operands.map(({ word, description }) => [`\`${word}\``, prose(description)]),
      ...flagRows(Object.fromEntries(own)),
    ]),
    ...exampleBlocks(id, command.examples),
  ];
}

function sections(): string[] {
  const titles = new Map<string, string>();
  for (const [topic, groups] of SECTIONS) {
    for (const [title, names] of groups)
      for (const name of names) titles.set(topic ? `${topic}:${name}` : name, title);
  }
  const order = [...titles.keys()];
  const placeOf = (id: string) => (titles.has(id) ? id : id.replace(/:.*/, ""));
  return [...new Set(titles.values()), undefined].flatMap((title) => [
    `## ${title ?? "Other commands"}`,
    ...shown
      .filter(([id]) => titles.get(placeOf(id)) === title)
      .sort(([a], [b]) => order.indexOf(placeOf(a)) - order.indexOf(placeOf(b)))
      .flatMap(([id, command]) => entry(id, command)),
  ]);
}

const EXIT_CODES = [
  "Success.",
  "A failure not listed here.",
  "Drift, or changes under `--detailed-exitcode`.",
  "The plan is stale.",
  "Another run holds a claim, or this run lost its own.",
  "A policy refused the plan, or cannot be used.",
  "The specification does not load or evaluate.",
  "The log is damaged.",
];

test("docs/commands.md is current", async () => {
  const blocks = [
    "# Commands",
    "<!-- Made from the commands by test/commands/reference.test.ts; run it with --update. -->",
    "`pravo COMMAND --help` prints the same as this page. [Output](output.md) explains plans, progress and JSON, and\n[History](history.md#naming-a-point) how to write a REV.",
    "## Flags of every command",
    "A long flag takes one dash or two. These may also stand before the command's name.",
    ...table("Flag", flagRows(globalFlags)),
    "Every command that evaluates the specification, if only to find its state, also takes these.",
    ...table("Flag", flagRows(specificationFlags)),
    "## Exit codes",
    ...table(
      "Code",
      EXIT_CODES.map((meaning, code) => [String(code), meaning]),
    ),
    ...sections(),
  ];
  await expect(`${blocks.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/commands.md");
});

test.each(shown)("the examples of %s use it, with flags that it has", (id, command) => {
  const lines = command.examples.map((example) => example.command ?? example);
  const own = lines.flatMap((line) => new RegExp(`pravo ${id.replace(":", " ")}\\b[^|]*`).exec(line) ?? []);
  expect(own).not.toEqual([]);
  for (const [, flag] of own.join(" ").matchAll(/ --([a-z-]+)/g))
    expect({ ...globalFlags, ...command.flags }).toHaveProperty([flag]);
});
