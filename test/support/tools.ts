// Reference programs and servers from conda-forge.
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { askConda, findConda } from "../../src/provider/install/conda.ts";
import { SHARED_HOME, unavailable } from "./home.ts";

/**
 * The path of a program in a package such as `cue=0.16.1`, which is installed on first use. Undefined where it
 * cannot be had, for `describe.skipIf`; with `CI=true` that is a failure.
 */
export async function condaProgram(spec: string, program: string): Promise<string | undefined> {
  const tools = join(SHARED_HOME, "test", "tools");
  const link = join(tools, spec.replaceAll(/[^\w.-]+/g, "-"));
  if (!existsSync(link)) {
    if (!findConda(process.env)) return unavailable(spec, "micromamba, mamba or conda must be on the PATH");
    mkdirSync(tools, { recursive: true });
    // A prefix cannot be moved, so each run fills its own and the first to finish is linked.
    const own = mkdtempSync(`${link}.`);
    const { failure } = await askConda(
      ["create", "--yes", "--prefix", join(own, "prefix"), spec],
      process.env,
    );
    try {
      if (failure === undefined) symlinkSync(join(own, "prefix"), link);
    } catch (error) {
      rmSync(own, { recursive: true });
      if (!existsSync(link)) throw error;
    }
    if (failure !== undefined) {
      rmSync(own, { recursive: true });
      return unavailable(spec, failure);
    }
  }
  return join(link, "bin", program);
}

export const fishShell = () => condaProgram("fish=4.6.0", "fish");

/** Run it with `CUE_REGISTRY=none`. */
export const referenceCue = () => condaProgram("cue=0.16.1", "cue");

/** Run it with `CHECKPOINT_DISABLE=1`, and `init` only with `-plugin-dir`. */
export const referenceTofu = () => condaProgram("opentofu=1.11.5", "tofu");
