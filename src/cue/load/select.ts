/** Which files make up a package. */
import { basename, dirname, sep } from "node:path";
import { collecting, CueError, loadError, problemAt } from "../error.ts";
import type { Problem } from "../host.ts";
import type { Attribute, Expression, File } from "../syntax/ast.ts";
import { parseExpression, parseFile } from "../syntax/parser.ts";
import type { SourceFile } from "../syntax/source.ts";
import { findModule } from "./module.ts";
import type { Reader } from "./reader.ts";

/** A file of which only the attributes, package clause and imports have been parsed. */
export interface Candidate {
  readonly path: string;
  readonly preamble: File;
  /** Empty if it has none. */
  readonly packageName: string;
  readonly keep: () => void;
}

/** The switches given, as in `-t prod`, and the names that any `@if` has asked about. */
export interface Switches {
  readonly on: ReadonlySet<string>;
  readonly consulted: Set<string>;
}

export function noSwitches(): Switches {
  return { on: new Set(), consulted: new Set() };
}

/** Picks the files of the package in a directory. With no switches, `@if` leaves none out. */
export type Selector = (reader: Reader, directory: string, switches: Switches | undefined) => Candidate[];

/** The files that the reference implementation takes, those of the directories above first. */
export const packageFiles: Selector = (reader, directory, switches) => {
  const found = candidates(reader, required(ordinaryFiles(reader, directory)), switches);
  const name = solePackage(found, false);
  const own = found.filter(({ packageName }) => packageName === name);
  return [...inheritedFiles(reader, directory, name, switches), ...own];
};

export function required(paths: string[]): string[] {
  if (paths.length > 0) return paths;
  const hint = "Write a file such as main.cue, or name another directory with -C.";
  throw loadError("no CUE files in this directory", [], hint);
}

/** Applies `step` to every item, so that the problems of all of them are thrown together. */
function everyOne<Item, Result>(items: readonly Item[], step: (item: Item) => Result | undefined): Result[] {
  const problems: Problem[] = [];
  const results = items.map((item) => collecting(problems, () => step(item)));
  if (problems.length > 0) throw new CueError(problems);
  return results.filter((result) => result !== undefined);
}

/** The files that are not left out by `@ignore()` or, if switches are given, by `@if`. `only` names a package. */
export function candidates(
  reader: Reader,
  paths: readonly string[],
  switches: Switches | undefined,
  only?: string,
): Candidate[] {
  return everyOne(paths, (path) => {
    const { source, keep } = reader.peek(path);
    const preamble = parseFile(source, { preambleOnly: true });
    const name = preamble.packageClause?.name.name ?? "_";
    if (only !== undefined && name !== only) return undefined;
    if (preamble.attributes.some(({ name }) => name === "ignore")) return undefined;
    if (switches !== undefined && !isSwitchedOn(preamble, switches)) {
      // Evaluating the same files with the same switches must find each switch in use again.
      keep();
      return undefined;
    }
    return { path, preamble, packageName: name === "_" ? "" : name, keep };
  });
}

/** The reference implementation reads test and tool files only for commands of its own. */
export function ordinaryFiles(reader: Reader, directory: string): string[] {
  return reader.cueFiles(directory).filter((path) => !/_(test|tool)\.cue$/.test(path));
}

export function filesOfPackage(
  reader: Reader,
  directories: readonly string[],
  name: string,
  switches: Switches | undefined,
): Candidate[] {
  const paths = directories.flatMap((directory) => ordinaryFiles(reader, directory));
  return candidates(reader, paths, switches, name);
}

export function inheritedFiles(
  reader: Reader,
  directory: string,
  name: string,
  switches: Switches | undefined,
): Candidate[] {
  return filesOfPackage(reader, ancestors(reader, directory), name, switches);
}

/** The directories above one, from the nearest module's root down. Outside a module there are none. */
export function ancestors(reader: Reader, directory: string): string[] {
  const top = findModule(reader, directory)?.root ?? directory;
  const found: string[] = [];
  for (let at = directory; at !== top && basename(at) !== "cue.mod"; at = dirname(at))
    found.unshift(dirname(at));
  return found;
}

/** The one package that the files name. If `strict`, all of them must name it. */
export function solePackage(files: readonly Candidate[], strict: boolean): string {
  const first = files.find(({ packageName }) => packageName !== "");
  const problems: Problem[] = [];
  for (const { packageName, preamble } of files) {
    const { source, packageClause } = preamble;
    if (packageName === "" && (strict || first === undefined)) {
      const hint = `Start the file with "package ${first?.packageName ?? "main"}", or rename it to _${source.name} to leave it out.`;
      problems.push(
        problemAt("load", `${source.name}: no package name`, [{ source, start: 0, end: 0 }], hint),
      );
    } else if (first !== undefined && packageName !== "" && packageName !== first.packageName) {
      const message = `found packages "${first.packageName}" (${first.preamble.source.name}) and "${packageName}" (${source.name}) in "."`;
      const clauses = [packageClause, first.preamble.packageClause].filter((clause) => clause !== undefined);
      problems.push(
        problemAt("load", message, clauses, "Give every file in the directory the same package clause."),
      );
    }
  }
  if (problems.length > 0) throw new CueError(problems);
  if (first === undefined) throw loadError("build constraints exclude all CUE files in .");
  return first.packageName;
}

export function parseAll(files: readonly Candidate[]): File[] {
  return everyOne(files, ({ path, preamble: { source }, keep }) => {
    keep();
    return parseFile(source, { lazy: isGenerated(path, source) });
  });
}

/** Whether pravo wrote the file, which makes its layout known. */
export function isGenerated(path: string, source: SourceFile): boolean {
  return (
    path.replaceAll(sep, "/").includes("/cue.mod/gen/pravo.dev/providers/") &&
    source.text.slice(0, 1000).includes("// Code generated by pravo. DO NOT EDIT.")
  );
}

function isSwitchedOn(file: File, switches: Switches): boolean {
  const [attribute, second] = file.attributes.filter(({ name }) => name === "if");
  if (attribute === undefined) return true;
  if (second !== undefined) throw loadError("multiple @if attributes", [second, attribute]);
  return holds(
    collecting([], () => parseExpression(attribute.body)),
    attribute,
    switches,
  );
}

function holds(condition: Expression | undefined, attribute: Attribute, switches: Switches): boolean {
  if (condition?.kind === "identifier") {
    switches.consulted.add(condition.name);
    return switches.on.has(condition.name);
  }
  if (condition?.kind === "parenthesized") return holds(condition.value, attribute, switches);
  if (condition?.kind === "unary" && condition.operator === "!")
    return !holds(condition.operand, attribute, switches);
  if (condition?.kind === "binary" && (condition.operator === "&&" || condition.operator === "||")) {
    const sides = [condition.left, condition.right].map((side) => holds(side, attribute, switches));
    return condition.operator === "&&" ? !sides.includes(false) : sides.includes(true);
  }
  const hint = "Use tag names with &&, || and !, as in @if(prod && !debug).";
  throw loadError("invalid expression in build attribute", [attribute], hint);
}
