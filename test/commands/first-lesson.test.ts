// Refresh the transcript with `npx vitest run first-lesson --update`, and read the difference.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { scratch } from "../support/cli.ts";
import { providerEnv, providerTest } from "../support/providers.ts";
import { replay } from "../support/transcript.ts";

const FILE = join(import.meta.dirname, "../../snapshots/first-lesson.txt");

/** Notes each provider that a pravo process starts, with that process's arguments. */
const SPY = `
import { ChildProcess } from "node:child_process";
import { appendFileSync } from "node:fs";
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  const [provider] = /terraform-provider-[a-z]+/.exec(options.args.join(" ")) ?? [];
  if (provider) appendFileSync(new URL("started", import.meta.url), process.argv.slice(2).join(" ") + ": " + provider + "\\n");
  return spawn.call(this, options);
};
`;

providerTest(
  "first-lesson: runs as written down, and starts a provider only where one has work",
  async () => {
    const root = scratch({ "../spy.mjs": SPY }, providerEnv);
    root.env.NODE_OPTIONS = `${root.env.NODE_OPTIONS ?? ""} --import=${pathToFileURL(root.path("../spy.mjs"))}`;

    await expect(await replay(readFileSync(FILE, "utf8"), root)).toMatchFileSnapshot(FILE);

    // Of the four plans only the one with the slip starts any; `output`, `state`, `eval` and `validate` start none.
    const commands = ["init", "apply", "plan --detailed-exitcode", "destroy --auto-approve"];
    expect(root.read("../started").trim().split("\n").sort()).toEqual(
      commands
        .flatMap((command) => ["local", "random"].map((name) => `${command}: terraform-provider-${name}`))
        .sort(),
    );
  },
);
