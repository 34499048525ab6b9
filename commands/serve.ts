import { basename, resolve } from "node:path";
import { Flags } from "@oclif/core";
import type { Root } from "../src/index.ts";
import { PravoError } from "../src/model/diagnostic.ts";
import { shellWord } from "../src/model/text.ts";
import { toned } from "../src/render/text.ts";
import type { OpenedState } from "../src/state/open.ts";
import type { SavedPlan } from "../src/viewer/spans.ts";
import { operand, PravoCommand } from "./frame/command.ts";
import { stateFlags, wholeNumber } from "./frame/flags.ts";
import { withRoot, type RootFlags } from "./frame/root.ts";
import { stderr, stdout } from "./frame/terminal.ts";

/** A state, and the tags that lead to it. */
interface Served {
  readonly history: OpenedState;
  readonly tags: ReadonlyMap<string, string | null>;
  readonly switches: readonly string[];
}

export class Serve extends PravoCommand {
  static override summary = "Show the graph and its history on a local web page.";
  static override description =
    "Prints an address on 127.0.0.1 that holds a token, and serves until Ctrl-C. The page only reads, follows applies as they run, and never shows a sensitive value.";
  static override args = {
    plan: operand({ description: "A file from plan --out, to show on the graph." }),
  };
  static override flags = {
    port: Flags.string({ helpValue: "N", summary: "Listen on this port. The default is any free one." }),
    ...stateFlags,
  };
  static override examples = [
    "pravo serve",
    { description: "Review a saved plan", command: "pravo serve release.plan" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Serve);
    const port = flags.port === undefined ? 0 : wholeNumber("port", flags.port, 65_535);
    if (flags["show-sensitive"]) {
      throw new PravoError("failure", "the page never shows sensitive values", {
        hint: 'Leave out --show-sensitive. "pravo state show ADDR --show-sensitive" prints them.',
      });
    }
    const { openViewer } = await import("../src/viewer/viewer.ts");
    const { SAVED } = await import("../src/viewer/wire.ts");
    const file = args.plan;
    await withRoot(flags, async (root) => {
      const served = await servedBy(root, file);
      const server = await openViewer(served.history, {
        title: [basename(process.cwd()), served.tags.get("env")].filter(Boolean).join(" · "),
        savedPlan: file === undefined ? undefined : savedPlan(root, file),
        commandLine: (words) => commandLine(words, served, flags),
      });
      const url = (await server.listen(port)) + (file === undefined ? "" : `#plan=${SAVED}`);
      const stopped = new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
      stdout.answer(flags, { lines: [url], document: { url } });
      stderr.print([[toned("faint", "Open this address in a browser. Ctrl-C stops the server.")]]);
      await stopped;
      await server.close();
    });
  }
}

function savedPlan(root: Root, name: string): SavedPlan {
  return {
    name,
    async read() {
      const { readPlanFile } = await import("../src/engine/plan/plan-file.ts");
      const { txn } = await readPlanFile(resolve(root.workspace.root, name), name);
      return { ...(await root.showSaved(name)), txn };
    },
  };
}

/** A saved plan brings its own tags, and with them its state. */
async function servedBy(root: Root, planFile: string | undefined): Promise<Served> {
  if (planFile === undefined) {
    const { tags = new Map<string, string>(), switches = [] } = root.workspace.options;
    return { history: await root.state("read"), tags, switches };
  }
  const { openSaved } = await import("../src/engine/operations/saved-plan.ts");
  const { store, file } = await openSaved(root.workspace, planFile, "read");
  return { history: store, tags: new Map(Object.entries(file.tags)), switches: file.switches };
}

/** Repeats what finds the state. A tag may be a secret, unless the last apply recorded that very value. */
async function commandLine(
  command: readonly string[],
  { history, tags, switches }: Served,
  flags: RootFlags,
): Promise<string> {
  const recorded = tags.size > 0 ? (await history.appliedSources())?.sources.tags : undefined;
  const open = [...tags].filter(
    ([name, value]) => value !== null && (name === "env" || recorded?.get(name) === value),
  );
  const words = [
    ...command,
    ...(flags.chdir === undefined ? [] : ["-C", process.cwd()]),
    ...(flags.state === undefined ? [] : ["--state", flags.state]),
    ...(flags["inject-vars"] ? ["-T"] : []),
    ...open.flatMap(([name, value]) =>
      name === "env" ? ["--env", String(value)] : ["-t", `${name}=${value}`],
    ),
    ...switches.flatMap((name) => ["-t", name]),
  ];
  return `pravo ${words.map(shellWord).join(" ")}`;
}
