import { Flags } from "@oclif/core";
import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import type { Problem } from "../src/cue/host.ts";
import { PravoError } from "../src/model/diagnostic.ts";
import { PravoCommand } from "./frame/command.ts";
import { stdout } from "./frame/terminal.ts";

export class Fmt extends PravoCommand {
  static override summary = "Format the CUE files in this directory.";
  static override description =
    "Includes the files of their package in the directories above. Lists the files that it changes. A file with a syntax error is left as it is.";
  static override flags = {
    check: Flags.boolean({ summary: "Change nothing, and exit with 1 if a file is not formatted." }),
  };
  static override examples = ["pravo fmt", { description: "In CI", command: "pravo fmt --check" }];

  async run(): Promise<number> {
    const { flags } = await this.parse(Fmt);
    const { collecting } = await import("../src/cue/error.ts");
    const { formatSource } = await import("../src/cue/format/format.ts");
    const { decodeSource } = await import("../src/cue/syntax/decode.ts");
    const { workingFiles } = await import("../src/spec/root-files.ts");
    const here = (await readdir(".")).filter((name) => /^[^.].*\.cue$/s.test(name)).sort();
    const problems: Problem[] = [];
    let changed = false;
    for (const name of new Set([
      ...(await workingFiles(".")).filter((path) => path.includes("/")),
      ...here,
    ])) {
      if (!(await stat(name)).isFile()) continue;
      const bytes = await readFile(name);
      const formatted = collecting(problems, () => formatSource(decodeSource(name, bytes)));
      if (formatted === undefined || bytes.equals(Buffer.from(formatted))) continue;
      if (!flags.check) await writeFile(name, formatted);
      stdout.print([name]);
      changed = true;
    }
    if (problems.length === 0) return flags.check && changed ? 1 : 0;
    const { renderProblems } = await import("../src/cue/render.ts");
    throw new PravoError(
      "failure",
      `formatting ${process.cwd()}:\n${renderProblems(problems, process.cwd())}`,
    );
  }
}
