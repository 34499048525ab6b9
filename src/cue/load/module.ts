import { dirname, join } from "node:path";
import { CueError, loadError, problemAt } from "../error.ts";
import type { Declaration, Field, Import, StringLiteral } from "../syntax/ast.ts";
import { decodeSource } from "../syntax/decode.ts";
import { parseFile } from "../syntax/parser.ts";
import type { Reader } from "./reader.ts";

/** The version of the language that is implemented. */
export const languageVersion = "v0.16.1";
/** The newest version that a module may declare. It is given the meaning of the one that is implemented. */
const newestAccepted = "v0.17";

export interface Module {
  readonly root: string;
  /** Without the major version. Empty if the module file gives none. */
  readonly path: string;
  readonly majorVersion: string;
  /** The paths of the registry modules that it depends on, without versions. */
  readonly dependencies: readonly string[];
}

/** Where an imported package's files may be. */
export interface Location {
  readonly directories: readonly string[];
  /** In the module itself, files of the same package in parent directories belong too. */
  readonly inModule: boolean;
}

/** The nearest module at or above a directory. */
export function findModule(reader: Reader, directory: string): Module | undefined {
  for (let root = directory; ; root = dirname(root)) {
    const path = join(root, "cue.mod", "module.cue");
    const bytes = reader.bytes(path);
    if (bytes !== undefined)
      return describe(root, parseFile(decodeSource(reader.name(path), bytes)).declarations);
    if (reader.fileSystem.list(dirname(path)) !== undefined) return describe(root, []);
    if (dirname(root) === root) return undefined;
  }
}

function describe(root: string, declarations: readonly Declaration[]): Module {
  const version = stringField(structFields(declarations, "language"), "version");
  if (version !== undefined && minorOf(version.value) > minorOf(newestAccepted)) {
    const message = `language version "${version.value}" declared in module.cue is too new for current language version "${languageVersion}"`;
    throw new CueError([
      problemAt("unsupported", message, [version], `Declare ${newestAccepted}.0 or older.`),
    ]);
  }
  const [path = "", majorVersion = "v0"] = (stringField(declarations, "module")?.value ?? "").split("@");
  const dependencies = structFields(declarations, "deps").map((field) => withoutVersion(nameOf(field) ?? ""));
  return { root, path, majorVersion, dependencies };
}

function minorOf(version: string): number {
  const [, major, minor] = /^v(\d+)\.(\d+)/.exec(version) ?? [];
  return Number(major) * 1000 + Number(minor);
}

function nameOf({ label }: Field): string | undefined {
  return label.kind === "identifier" ? label.name : label.kind === "string" ? label.value : undefined;
}

function named(declarations: readonly Declaration[], name: string): Field[] {
  return declarations
    .filter((declaration) => declaration.kind === "field")
    .filter((field) => nameOf(field) === name);
}

function structFields(declarations: readonly Declaration[], name: string): Field[] {
  return named(declarations, name)
    .flatMap(({ value }) => (value.kind === "struct" ? value.declarations : []))
    .filter((declaration) => declaration.kind === "field");
}

function stringField(declarations: readonly Declaration[], name: string): StringLiteral | undefined {
  const value = named(declarations, name)[0]?.value;
  if (value === undefined || value.kind === "string") return value;
  throw loadError(`invalid module file: ${name} must be a string literal`, [value]);
}

export function withoutVersion(importPath: string): string {
  return importPath.replace(/@.*/, "");
}

function isWithin(importPath: string, modulePath: string): boolean {
  return importPath === modulePath || importPath.startsWith(`${modulePath}/`);
}

/** A path whose first element has no dot names a standard-library package, as does pravo's own addition. */
export function isBuiltin({ path }: Import): boolean {
  return path === "pravo.dev/cidr" || !/^[^/]*\./.test(path);
}

export function locate(reader: Reader, module: Module | undefined, spec: Import): Location {
  const [path = "", version] = spec.path.split("@");
  const refuse = (reason: string, hint?: string): CueError =>
    loadError(`cannot find package "${spec.path}": ${reason}`, [spec.literal], hint);
  if (path.split("/").some((element) => /^\.{0,2}$/.test(element))) {
    const hint = "Import a package by the module's path, followed by its directory in the module.";
    throw loadError(`relative import paths not allowed ("${spec.path}")`, [spec.literal], hint);
  }
  if (module === undefined)
    throw refuse("imports are unavailable because there is no cue.mod/module.cue file");

  const hasFiles = (directory: string): boolean => reader.cueFiles(directory).length > 0;
  const vendored = ["gen", "pkg", "usr"]
    .map((tree) => join(module.root, "cue.mod", tree, path))
    .filter(hasFiles);
  const own = join(module.root, path.slice(module.path.length));
  const isOwn = isWithin(path, module.path) && (version ?? module.majorVersion) === module.majorVersion;
  if (isOwn && hasFiles(own)) {
    if (vendored.length === 0) return { directories: [own], inModule: true };
    throw refuse(
      `ambiguous import: found in ${[own, ...vendored].map((each) => reader.name(each)).join(" and ")}`,
    );
  }
  if (vendored.length > 0) return { directories: vendored, inModule: false };

  const dependency = module.dependencies.find((each) => isWithin(path, each));
  if (dependency !== undefined) {
    const message = `cannot import "${spec.path}": modules from a registry are not supported yet`;
    const hint = `Vendor the module: copy its files to cue.mod/pkg/${dependency}/ and remove it from "deps" in cue.mod/module.cue.`;
    throw new CueError([problemAt("unsupported", message, [spec.literal], hint)]);
  }
  const expected = reader.name(isOwn ? own : join(module.root, "cue.mod", "pkg", path));
  throw refuse(`cannot find module providing package ${spec.path}`, `There are no CUE files in ${expected}.`);
}
