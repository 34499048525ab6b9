import { Flags } from "@oclif/core";
import type { InitStep } from "../src/engine/operations/init.ts";
import { toned } from "../src/render/text.ts";
import { PravoCommand } from "./frame/command.ts";
import { specificationFlags } from "./frame/flags.ts";
import { originFlags, originOf, packageLine, providerLine } from "./frame/install.ts";
import { withRoot } from "./frame/root.ts";
import { stdout } from "./frame/terminal.ts";

export class Init extends PravoCommand {
  static override summary = "Install the providers and generate their CUE packages.";
  static override description =
    "Finds the providers in the root's imports and records their versions in pravo.lock.cue, with the lineage of a state that is in a bucket. It is safe to run again, and needs no network once the locked versions are installed.";
  static override flags = {
    upgrade: Flags.boolean({ summary: "Take the newest versions that the constraints allow." }),
    ...originFlags,
    ...specificationFlags,
  };
  static override examples = [
    "pravo init",
    {
      description: "Where the registry cannot be reached",
      command: "pravo init --provider-mirror conda-forge",
    },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Init);
    const onStep = (step: InitStep): void => stdout.print(stepLines(step));
    await withRoot(flags, (root) => root.init({ upgrade: flags.upgrade, ...originOf(flags), onStep }));
    stdout.print([
      "",
      [toned("success", "pravo has been initialised."), ' Run "pravo plan" to see what it would do.'],
    ]);
  }
}

function stepLines(step: InitStep): string[] {
  switch (step.kind) {
    case "bootstrapping":
      return ["Configuration does not load yet; generating schemas for the declared providers first."];
    case "module":
      return [`Created ${step.file}`];
    case "providers":
      return step.providers.length > 0
        ? ["Providers:", ...step.providers.map((each) => `  ${providerLine(each)}`)]
        : [];
    case "package":
      return [packageLine(step.package)];
    case "states":
      return ["Updated the state's lineage in pravo.lock.cue"];
  }
}
