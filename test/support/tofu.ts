// A root that the real OpenTofu can work in too.
import { execFile } from "node:child_process";
import { Scratch, type Files, type RunOptions } from "./cli.ts";

export interface TofuSetup {
  program: string;
  /** A filesystem mirror, for both tools. */
  pluginDir: string;
}

export class TofuRoot extends Scratch {
  readonly #setup: TofuSetup;

  constructor(setup: TofuSetup, files: Files = {}, env: RunOptions["env"] = {}) {
    super(files, {
      PRAVO_PLUGIN_DIR: setup.pluginDir,
      CHECKPOINT_DISABLE: "1",
      TF_IN_AUTOMATION: "1",
      ...env,
    });
    this.#setup = setup;
  }

  /** The standard output of a command that must succeed. */
  tofu(...argv: string[]): Promise<string> {
    const options = { cwd: this.dir, env: { TF_CLI_ARGS: "-no-color", ...this.env }, maxBuffer: 64 << 20 };
    return new Promise((resolve, reject) => {
      const child = execFile(this.#setup.program, argv, options, (error, stdout, stderr) =>
        error ? reject(new Error(`tofu ${argv.join(" ")} failed:\n${stdout}${stderr}`)) : resolve(stdout),
      );
      child.stdin?.end();
    });
  }

  /** The plugin directory keeps it from asking a registry. */
  async tofuInit(): Promise<void> {
    await this.tofu("init", `-plugin-dir=${this.#setup.pluginDir}`);
  }

  async tofuPlan() {
    await this.tofu("plan", "-out=tofu.plan");
    return JSON.parse(await this.tofu("show", "-json", "tofu.plan"));
  }

  /** pravo's plan in the same format. It is saved as `pravo.plan`. */
  async pravoPlan(flags = "") {
    await this.ok(`plan --out pravo.plan ${flags}`);
    return JSON.parse(await this.ok("show pravo.plan --format tofu"));
  }
}

/** What a plan in OpenTofu's format would do to each address, and which paths force it: `delete,create name`. */
export function actionsIn(plan): Record<string, string> {
  const changes = (plan.resource_changes ?? []).filter(({ change }) => change.actions.join() !== "no-op");
  return Object.fromEntries(
    changes.map(({ address, deposed, change: { actions, replace_paths: paths = [] } }) => [
      deposed ? `${address} (${deposed})` : address,
      [
        actions.join(),
        ...paths.map((path): string => path.join(".")).sort((a, b) => a.localeCompare(b)),
      ].join(" "),
    ]),
  );
}
