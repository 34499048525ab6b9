import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import { basename, delimiter, join } from "node:path";
import { PravoError } from "../../model/diagnostic.ts";
import { partsOf, type ProviderSource } from "../../model/provider-source.ts";
import type { Environment, InstallOptions } from "./context.ts";
import { filesBelow, statOf } from "./files.ts";
import { listAt, parseOrUndefined, textAt, textsAt } from "./json.ts";
import { UnreachableError, type Origin } from "./origin.ts";
import { isExecutableName } from "./package.ts";
import { nameOf, THIS_PLATFORM } from "./release.ts";

export const CONDA_FORGE = "conda-forge";

const SUBDIRECTORIES = new Map([
  ["linux_amd64", "linux-64"],
  ["linux_arm64", "linux-aarch64"],
  ["darwin_amd64", "osx-64"],
  ["darwin_arm64", "osx-arm64"],
  ["windows_amd64", "win-64"],
]);

/** The first of micromamba, mamba and conda that is on the PATH. */
export function findConda(env: Environment): string | undefined {
  const directories = (env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return ["micromamba", "mamba", "conda"]
    .flatMap((name) => directories.map((directory) => join(directory, name + suffix)))
    .find((path) => statOf(path)?.isFile());
}

interface Answer {
  readonly json: unknown;
  readonly failure?: string;
}

/** conda gives a message; the mambas give a log, or write to standard error. */
function complaintIn(json: unknown, stderr: string): string {
  const logged = listAt(json, "log_history")
    .filter((entry) => ["error", "critical"].includes(textAt(entry, "level") ?? ""))
    .flatMap((entry) => textAt(entry, "message") ?? []);
  return textAt(json, "message") ?? [...textsAt(json, "solver_problems"), ...logged, stderr].join("\n");
}

function runConda(words: readonly string[], env: Environment): Promise<Answer> {
  const program = findConda(env);
  if (program === undefined) {
    throw new PravoError("failure", "the conda-forge mirror needs micromamba, mamba or conda on the PATH", {
      hint: "Install one of them, or name another mirror with --provider-mirror or --plugin-dir.",
    });
  }
  return new Promise((resolve) => {
    const child = execFile(
      program,
      [...words, "--json"],
      { env, maxBuffer: 256 << 20 },
      (error, stdout, stderr) => {
        const json = parseOrUndefined(stdout);
        if (!error) return resolve({ json });
        const lines = (complaintIn(json, stderr).trim() || error.message).split("\n").filter(Boolean);
        return resolve({ json, failure: [`${basename(program)} failed:`, ...lines.slice(-8)].join("\n  ") });
      },
    );
    child.stdin?.end();
  });
}

/** Runs a subcommand of conda against conda-forge and no other channel. */
export function askConda(
  words: readonly string[],
  env: Environment,
  platform = THIS_PLATFORM,
): Promise<Answer> {
  const argv = [...words, "--override-channels", "--channel", CONDA_FORGE];
  return runConda(argv, { ...env, CONDA_SUBDIR: SUBDIRECTORIES.get(platform) });
}

function packageOf(source: ProviderSource): string {
  return `terraform-provider-${partsOf(source).type}`;
}

/** conda-forge names a package after the provider's type alone, whatever its host and namespace. */
export function condaMirror({ env, onProgress }: InstallOptions): Origin {
  async function versions(source: ProviderSource, platform: string): Promise<string[]> {
    if (!SUBDIRECTORIES.has(platform)) return [];
    const name = packageOf(source);
    const { json, failure } = await askConda(["search", name], env, platform);
    if (failure !== undefined && textAt(json, "exception_name") !== "PackagesNotFoundError") {
      throw new UnreachableError(`cannot search conda-forge for ${name}: ${failure}`, {});
    }
    // The mambas answer in the first form, conda in the second.
    const builds = [...listAt(json, "result", "pkgs"), ...listAt(json, name)];
    return builds.flatMap((build) => textAt(build, "version") ?? []);
  }

  return {
    nameFor: () => CONDA_FORGE,
    versions,

    async fetch(release, scratch) {
      const { source, version, platform } = release;
      if (!SUBDIRECTORIES.has(platform)) return undefined;
      onProgress?.({ kind: "download", ...release, from: CONDA_FORGE, received: 0 });
      const prefix = join(scratch, "prefix");
      const wanted = `${packageOf(source)}==${version}`;
      const { failure } = await askConda(
        ["create", "--yes", "--no-deps", "--prefix", prefix, wanted],
        env,
        platform,
      );
      if (failure !== undefined) {
        if (!(await versions(source, platform)).includes(version)) return undefined;
        throw new PravoError("failure", `cannot get ${nameOf(release)} from conda-forge: ${failure}`);
      }
      const path = join(scratch, "package");
      await mkdir(path);
      // Old packages put the executable in bin/, newer ones below plugins/. It is a hard link into conda's cache.
      const file = filesBelow(prefix).find((name) => isExecutableName(basename(name), source));
      if (file) await copyFile(join(prefix, file), join(path, basename(file)), constants.COPYFILE_FICLONE);
      // Deleting the prefix would leave it in the user's list of environments.
      await runConda(["env", "remove", "--yes", "--prefix", prefix], env);
      return { kind: "directory", path };
    },
  };
}
