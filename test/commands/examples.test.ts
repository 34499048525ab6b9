import { cpSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { haveProviders, providerEnv } from "../support/providers.ts";
import { referenceCue } from "../support/tools.ts";

const EXAMPLES = join(import.meta.dirname, "../../examples");
const cue = await referenceCue();

const files = readdirSync(EXAMPLES, { recursive: true, encoding: "utf8" });
const roots = new Set(
  files.filter((file) => file.endsWith(".cue") && !file.includes("cue.mod")).map(dirname),
);

test.skipIf(!cue || !haveProviders).each([...roots])(
  "the reference cue accepts examples/%s with the packages that init generates",
  async (name) => {
    const root = scratch({}, { ...providerEnv, CUE: cue, CUE_REGISTRY: "none" });
    cpSync(join(EXAMPLES, name), root.dir, { recursive: true });
    // A provider that runs from its sources finds its imports only where it lies.
    const text = root.read("main.cue");
    root.write({ "main.cue": text.replace(/(?<=\$path: ")/, () => `${join(EXAMPLES, name)}/`) });
    await root.ok("init");
    expect(await root.shell('"$CUE" vet -c=false')).toMatchObject({ code: 0, output: "" });
  },
);
