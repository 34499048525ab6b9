// Which files make up a root: those that `cue` takes, unless the user may well have meant others.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { collecting, CueError, problemAt } from "../cue/error.ts";
import type { Problem } from "../cue/host.ts";
import { disk } from "../cue/load/file-system.ts";
import { findModule } from "../cue/load/module.ts";
import { Reader } from "../cue/load/reader.ts";
import {
  ancestors,
  candidates,
  inheritedFiles,
  noSwitches,
  ordinaryFiles,
  required,
  solePackage,
  type Candidate,
  type Selector,
} from "../cue/load/select.ts";
import type { Span } from "../cue/syntax/source.ts";
import { logicalPath } from "../system/paths.ts";
import { loadFailure } from "./mistakes.ts";
import type { RootOptions } from "./program.ts";

const LOCK_FILE = "pravo.lock.cue";
/** What `init` and `plan` leave in a root, and in no directory that only holds shared files. */
const SIGNS_OF_A_ROOT = [LOCK_FILE, "pravo.state"];

export function rootFiles({ env, statesOf }: Partial<Pick<RootOptions, "env" | "statesOf">> = {}): Selector {
  return (reader, directory, switches) => {
    const paths = ownPaths(reader, directory);
    const own = candidates(reader, paths, switches);
    const name = own.find(({ packageName }) => packageName !== "")?.packageName;
    refuse(testFiles(directory, name, switches?.on));
    required(paths);
    const sole = solePackage(own, true);
    const inherited = inheritedFiles(reader, directory, sole, switches);
    refuse([
      ...rootsAbove(reader, inherited, statesOf),
      // The shell's working directory may reach the root through a symbolic link.
      ...linkedElsewhere(directory, logicalPath(directory, env?.["PWD"]), sole),
    ]);
    return [...inherited, ...own];
  };
}

/** For a package that was loaded as plain CUE, and has turned out to be a root. */
export function checkRootFiles(directory: string, options: RootOptions): void {
  const problems: Problem[] = [];
  const given = { ...noSwitches(), on: new Set(options.switches) };
  collecting(problems, () => rootFiles(options)(new Reader(disk, directory), directory, given));
  if (problems.length > 0) throw loadFailure(problems, { directory });
}

/** What a root was in the applies that format 1 recorded, which a rollback must evaluate as they were. */
export const directoryFiles: Selector = (reader, directory, switches) =>
  candidates(reader, required(reader.cueFiles(directory)), switches);

/** The names of a root's files, whatever their `@if` says. One in its own directory counts even if it does not parse. */
export async function workingFiles(directory: string): Promise<string[]> {
  const root = resolve(directory);
  const reader = new Reader(disk, root);
  const attempts = ownPaths(reader, root).map((path) => ({
    path,
    found: collecting([], () => candidates(reader, [path], undefined)),
  }));
  const name = attempts.flatMap(({ found = [] }) => found).find((each) => each.packageName)?.packageName;
  const inherited = name ? collecting([], () => inheritedFiles(reader, root, name, undefined)) : [];
  const own = attempts.filter(({ found }) => found?.length !== 0);
  return [...(inherited ?? []), ...own].map(({ path }) => reader.name(path));
}

function ownPaths(reader: Reader, directory: string): string[] {
  return ordinaryFiles(reader, directory).filter((path) => basename(path) !== LOCK_FILE);
}

function refuse(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new CueError(problems);
}

function clauseOf({ preamble }: Candidate): Span[] {
  return preamble.packageClause ? [preamble.packageClause] : [];
}

/** Taking such a file would differ from `cue`, and leaving it out would destroy what it declares. */
function testFiles(
  directory: string,
  name: string | undefined,
  on: ReadonlySet<string> = new Set(),
): Problem[] {
  // A file that is only looked at is not among the root's sources.
  const reader = new Reader(disk, directory);
  const paths = [...(name === undefined ? [] : ancestors(reader, directory)), directory]
    .flatMap((each) => reader.cueFiles(each))
    .filter((path) => path.endsWith("_test.cue"));
  return candidates(reader, paths, { ...noSwitches(), on }, name).map((file) =>
    problemAt(
      "load",
      `${reader.name(file.path)} is in the root's package, but cue leaves out files named *_test.cue`,
      clauseOf(file),
      "To apply what it declares, rename it. To leave it out, start it with @ignore() or give it another package.",
    ),
  );
}

/** The root below would declare every resource of the one above a second time. */
function rootsAbove(
  reader: Reader,
  inherited: readonly Candidate[],
  statesOf: RootOptions["statesOf"],
): Problem[] {
  return [...new Map(inherited.map((file) => [dirname(file.path), file]))].flatMap(([directory, file]) => {
    const places = [
      ...SIGNS_OF_A_ROOT.map((sign) => join(directory, sign)),
      ...(statesOf?.(directory) ?? []),
    ];
    const signs = [...new Set(places)].filter((sign) => existsSync(sign));
    if (signs.length === 0) return [];
    const named = signs.map((sign) => reader.name(sign)).join(" and ");
    return problemAt(
      "load",
      `cue adds ${reader.name(file.path)} to this root, as both are package ${file.packageName}, but its directory is a root itself: it has ${named}`,
      clauseOf(file),
      `Give one of the two roots another package name. If that directory only holds shared files, move ${named} away.`,
    );
  });
}

/** `cue` looks above a link, where pravo looks above the directory that it leads to. */
function linkedElsewhere(directory: string, logical: string, name: string): Problem[] {
  if (logical === directory) return [];
  const above = (path: string): string | undefined => {
    const reader = new Reader(disk, path);
    const module = findModule(reader, path);
    const files = inheritedFiles(reader, path, name, undefined).map((each) => each.path);
    return module && JSON.stringify([module.root, ...files].map((each) => realpathSync(each)));
  };
  const seen = above(logical);
  if (seen === undefined || seen === above(directory)) return [];
  const message = `${logical} leads to this root through a symbolic link, and cue finds other files or another module above it`;
  return [
    problemAt(
      "load",
      message,
      [],
      `Run pravo in ${directory}, or link the files in place of their directory.`,
    ),
  ];
}
