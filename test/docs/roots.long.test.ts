// Takes every root under examples/ from nothing to applied and back.
import { cpSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { haveProviders, providerEnv } from "../support/providers.ts";
import { referenceCue } from "../support/tools.ts";
import { CHECKOUT } from "./markdown.ts";

const EXAMPLES = join(CHECKOUT, "examples");
const cue = await referenceCue();

const files = readdirSync(EXAMPLES, { recursive: true, encoding: "utf8" });
const roots = new Set(
  files.filter((file) => file.endsWith(".cue") && !file.includes("cue.mod")).map(dirname),
);

/** For the roots whose tags have no default. */
const TAGS = { library: "-t version=1.0" };

test.skipIf(!cue || !haveProviders).each([...roots])(
  "examples/%s is valid to the reference cue, applies, converges and is destroyed",
  async (name) => {
    const root = scratch({}, { ...providerEnv, CUE: cue, CUE_REGISTRY: "none" });
    cpSync(join(EXAMPLES, name), root.dir, { recursive: true });
    // A provider that runs from its sources finds its imports only where it lies.
    const text = root.read("main.cue");
    root.write({ "main.cue": text.replace(/(?<=\$path: ")/, () => `${join(EXAMPLES, name)}/`) });
    const [, preparation = ""] = /^\/\/ \w+ first: (.*)/m.exec(text) ?? [];
    const run = (command: string) => root.ok(`${command} ${TAGS[name] ?? ""}`);

    await run("init");
    const script = `set -e\n${preparation}\n"$CUE" vet -c=false\n"$CUE" fmt --check --files main.cue cue.mod/gen`;
    expect(await root.shell(script)).toMatchObject({ code: 0, output: "" });
    expect(await run("apply --auto-approve")).toMatch(/Resources: [1-9]\d* added/);
    expect(await run("plan --full --refresh --detailed-exitcode")).toContain("No changes.");
    await run("destroy --auto-approve");
    expect(await root.json("state list")).toEqual([]);
  },
);
