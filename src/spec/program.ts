// A root's files, parsed once and evaluated any number of times.
import { join, resolve } from "node:path";
import { CueError } from "../cue/error.ts";
import type { Evaluation, Host } from "../cue/host.ts";
import { disk, memoryFiles, mounted, type FileSystem } from "../cue/load/file-system.ts";
import { loadPackage } from "../cue/load/load.ts";
import type { Program } from "../cue/load/package.ts";
import type { Selector } from "../cue/load/select.ts";
import { systemVariables } from "../cue/load/tags.ts";
import type { File } from "../cue/syntax/ast.ts";
import type { Sources } from "../model/sources.ts";
import { ENVIRONMENT_TAG, ENVIRONMENTS_FIELD } from "./environments.ts";
import { writtenFiles } from "./generate/names.ts";
import { findModuleRoot } from "./generate/packages.ts";
import { loadFailure, type Origin } from "./mistakes.ts";

export interface RootOptions {
  readonly tags: ReadonlyMap<string, string>;
  /** Tags without a value. */
  readonly switches?: readonly string[] | undefined;
  readonly injectVariables: boolean;
  /** What an earlier run injected, to be injected again. Null stands for today's value. */
  readonly variables?: Sources["variables"] | undefined;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The local states that the root in a directory is known to have chosen. */
  readonly statesOf?: ((directory: string) => readonly string[]) | undefined;
  /** Evaluated in place of the working files and of the `#Env` variables. */
  readonly recorded?: Pick<Sources, "files" | "env" | "marked" | "inherits"> | undefined;
}

export interface LoadedProgram {
  readonly program: Program;
  readonly origin: Origin;
  /** Of every package. */
  readonly files: readonly File[];
}

/** "No files" with that package name means that the package is there, and its import lacks the `:NAME`. */
const NOT_GENERATED = /^(cannot find package "pravo\.dev\/[^"]*"): (?!no files)/;

export async function loadProgram(
  directory: string,
  options: RootOptions,
  select?: Selector,
): Promise<LoadedProgram> {
  const { tags, switches, recorded } = options;
  const variables = variablesOf(directory, options);
  const fileSystem = recorded ? recordedFiles(directory, recorded.files) : disk;
  const load = async (optionalTags: ReadonlySet<string>): Promise<LoadedProgram> => {
    const program = await loadPackage(directory, {
      select,
      fileSystem,
      tags,
      optionalTags,
      switches: new Set(switches),
      variables,
    });
    return { program, origin: { directory, fileSystem }, files: packagesOf(program).flat() };
  };
  try {
    const loaded = await load(new Set([ENVIRONMENT_TAG]));
    const stray = tags.has(ENVIRONMENT_TAG) && !loaded.program.declaredTags.has(ENVIRONMENT_TAG);
    return stray && !mentions(loaded, ENVIRONMENTS_FIELD) ? await load(new Set()) : loaded;
  } catch (error) {
    if (!(error instanceof CueError)) throw error;
    const problems = error.problems.map((problem) => {
      const [, lacking] = NOT_GENERATED.exec(problem.message) ?? [];
      return lacking
        ? { ...problem, message: `${lacking}: it has not been generated`, hint: undefined }
        : problem;
    });
    const needsInit = error.problems.some(({ message }) => NOT_GENERATED.test(message));
    throw loadFailure(problems, { directory, fileSystem }, needsInit ? 'Run "pravo init".' : undefined);
  }
}

function variablesOf(
  directory: string,
  { injectVariables, variables }: RootOptions,
): Map<string, string> | undefined {
  if (variables ? variables.size === 0 : !injectVariables) return undefined;
  return new Map(
    [...systemVariables(directory)].map(([name, today]) => [name, variables?.get(name) ?? today]),
  );
}

/** The generated packages are today's, like the providers that they describe. */
function recordedFiles(directory: string, files: Sources["files"]): FileSystem {
  const byPath = new Map([...files].map(([name, bytes]) => [resolve(directory, name), bytes]));
  return mounted(
    memoryFiles(byPath),
    join(findModuleRoot(directory) ?? directory, "cue.mod/gen/pravo.dev"),
    disk,
  );
}

/** The files of each package. */
export function packagesOf({ main }: Program): (readonly File[])[] {
  const packages = new Set([main]);
  for (const { imports } of packages) {
    for (const target of imports.values()) if (target.kind === "package") packages.add(target.package);
  }
  return [...packages].map(({ files }) => files);
}

/** How often the user's files hold this text. A field that is never spelt needs no evaluation to rule out. */
export function mentions({ files }: LoadedProgram, text: string): number {
  return writtenFiles(files).reduce((count, { source }) => count + source.text.split(text).length - 1, 0);
}

export async function evaluateProgram(
  { program, origin }: Omit<LoadedProgram, "files">,
  options: { readonly host?: Host; readonly expressions?: readonly string[] },
): Promise<Evaluation> {
  // A command that only reads the state of a root without settings evaluates nothing.
  const { evaluate } = await import("../cue/eval/evaluation.ts");
  try {
    return await evaluate(program, options);
  } catch (error) {
    throw error instanceof CueError ? loadFailure(error.problems, origin) : error;
  }
}
