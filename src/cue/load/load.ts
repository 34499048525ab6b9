import { resolve } from "node:path";
import { collecting, CueError, loadError, problemAt, problemsOf } from "../error.ts";
import type { Problem } from "../host.ts";
import type { Field, File, Import } from "../syntax/ast.ts";
import { parseFile } from "../syntax/parser.ts";
import { isIdentifier } from "../syntax/quote.ts";
import type { SourceFile } from "../syntax/source.ts";
import { embedded, embedsIn } from "./embed.ts";
import { disk, type FileSystem } from "./file-system.ts";
import { checkImportNames } from "./imports.ts";
import { findModule, isBuiltin, locate, type Module, withoutVersion } from "./module.ts";
import type { ImportTarget, Injection, LoadedPackage, Program } from "./package.ts";
import { Reader } from "./reader.ts";
import {
  type Candidate,
  candidates,
  filesOfPackage,
  inheritedFiles,
  isGenerated,
  noSwitches,
  ordinaryFiles,
  packageFiles,
  parseAll,
  type Selector,
  type Switches,
} from "./select.ts";
import { checkGiven, declaredTags, tagInjections, type TagOptions } from "./tags.ts";

export interface LoadOptions extends TagOptions {
  /** Picks the main package's files, where those are not the ones that the reference implementation takes. */
  readonly select?: Selector | undefined;
  readonly fileSystem?: FileSystem;
}

/** Loads the package in a directory with all that it imports, or throws a `CueError` with all that is wrong. */
export function loadPackage(directory: string, options: LoadOptions = {}): Promise<Program> {
  return new Loader(resolve(directory), options).program();
}

/** The names of the files that loading a package reads, as far as it gets if something is wrong. */
export async function filesRead(directory: string, options: LoadOptions): Promise<string[]> {
  const loader = new Loader(resolve(directory), options);
  await loader.program().catch(problemsOf);
  return loader.fileNames;
}

/** The files of a package, whatever their `@if` says, with no import followed. */
export function parseRoot(
  directory: string,
  { fileSystem = disk, select = packageFiles }: Pick<LoadOptions, "fileSystem" | "select"> = {},
): File[] {
  return parseAll(select(new Reader(fileSystem, resolve(directory)), resolve(directory), undefined));
}

/** Makes a program of files that are in no module, and so import only the standard library. */
export function loadSources(sources: readonly SourceFile[]): Program {
  const files = sources.map((source) => parseFile(source));
  const specs = files.flatMap((file) => file.imports);
  const problems = [
    ...specs
      .filter((spec) => !isBuiltin(spec))
      .map((spec) =>
        problemAt("load", `cannot import "${spec.path}": only the standard library is available here`, [
          spec,
        ]),
      ),
    ...files.flatMap(checkImportNames),
  ];
  if (problems.length > 0) throw new CueError(problems);
  const name = files[0]?.packageClause?.name.name ?? "";
  const imports = new Map(specs.map((spec) => [spec, builtinTarget(spec)]));
  return {
    main: { name, importPath: `:${name}`, files, imports, injections: new Map(), unsetTags: new Set() },
    builtins: new Set(specs.map((spec) => builtinTarget(spec).path)),
    declaredTags: new Set(),
    variables: new Map(),
    files: new Map(sources.map((source) => [source.name, Buffer.from(source.text)])),
    embedded: new Set(),
  };
}

function builtinTarget({ literal }: Import): ImportTarget & { readonly kind: "builtin" } {
  return { kind: "builtin", path: literal.value.replace(/(^|\/)(\w+):\2$/, "$1$2") };
}

/** A package whose tags are still to be injected. */
type Assembled = LoadedPackage & { readonly injections: Map<Field, Injection[]> };

class Loader {
  readonly #directory: string;
  readonly #options: LoadOptions;
  readonly #reader: Reader;
  readonly #switches: Switches;
  readonly #problems: Problem[] = [];
  readonly #builtins = new Set<string>();
  /** Undefined for one that failed, so that its problems are reported once. */
  readonly #packages = new Map<string, LoadedPackage | undefined>();
  /** The packages being loaded, outermost first, each with the import that led to it. */
  readonly #chain: { readonly importPath: string; readonly spec: Import | undefined }[] = [];
  #module: Module | undefined;

  constructor(directory: string, options: LoadOptions) {
    this.#directory = directory;
    this.#options = options;
    this.#reader = new Reader(options.fileSystem ?? disk, directory);
    this.#switches = { on: options.switches ?? new Set(), consulted: new Set() };
  }

  get fileNames(): string[] {
    return [...this.#reader.files.keys()];
  }

  async program(): Promise<Program> {
    const [reader, directory, problems] = [this.#reader, this.#directory, this.#problems];
    const module = (this.#module = findModule(reader, directory));
    const selected = (this.#options.select ?? packageFiles)(reader, directory, this.#switches);
    const name = selected[0]?.packageName ?? "";
    const below = directory.slice(module?.root.length).replaceAll("\\", "/");
    const importPath = `${module?.path ?? ""}${module === undefined ? "" : below}:${name}`;
    this.#chain.push({ importPath, spec: undefined });
    const main = await this.#assemble(name, importPath, selected);

    const tags = declaredTags(main.files, problems);
    const variables = new Map<string, string>();
    for (const tag of tags) {
      add(
        main.injections,
        tag.field,
        collecting(problems, () => tagInjections(tag, this.#options, variables)) ?? [],
      );
    }
    if (problems.length === 0) problems.push(...checkGiven(tags, this.#switches.consulted, this.#options));
    if (problems.length > 0) throw new CueError(problems);
    const unsetTags = new Set(tags.map(({ field }) => field).filter((field) => !main.injections.has(field)));
    return {
      main: { ...main, unsetTags },
      builtins: this.#builtins,
      declaredTags: new Set(tags.map((tag) => tag.name)),
      variables,
      files: reader.files,
      embedded: reader.embedded,
    };
  }

  async #assemble(name: string, importPath: string, selected: readonly Candidate[]): Promise<Assembled> {
    const files = parseAll(selected);
    const imports = new Map<Import, ImportTarget>();
    const injections = new Map<Field, Injection[]>();
    for (const [index, file] of files.entries()) {
      const path = selected[index]?.path ?? "";
      for (const spec of file.imports) {
        const target = await this.#collecting(() => this.#import(spec));
        if (target !== undefined) imports.set(spec, target);
      }
      if (isGenerated(path, file.source)) continue;
      this.#problems.push(...checkImportNames(file));
      for (const { field, attribute } of collecting(this.#problems, () => embedsIn(file)) ?? []) {
        await this.#collecting(async () => {
          if (this.#module === undefined)
            throw loadError("cannot embed files when not in a module", [attribute]);
          add(injections, field, [{ value: await embedded(this.#reader, path, attribute), tag: undefined }]);
        });
      }
    }
    return { name, importPath, files, imports, injections, unsetTags: new Set() };
  }

  async #collecting<T>(step: () => Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      this.#problems.push(...problemsOf(error));
      return undefined;
    }
  }

  async #import(spec: Import): Promise<ImportTarget | undefined> {
    if (isBuiltin(spec)) {
      const target = builtinTarget(spec);
      this.#builtins.add(target.path);
      return target;
    }
    const importPath = `${withoutVersion(spec.path)}:${spec.packageName}`;
    const start = this.#chain.findIndex((link) => link.importPath === importPath);
    if (start >= 0) {
      const specs = this.#chain.slice(start + 1).flatMap((link) => link.spec ?? []);
      throw loadError("package import cycle not allowed", [...specs, spec]);
    }
    const { directories, inModule } = locate(this.#reader, this.#module, spec);
    if (!this.#packages.has(importPath)) {
      this.#chain.push({ importPath, spec });
      const loaded = await this.#collecting(() => this.#imported(spec, importPath, directories, inModule));
      this.#packages.set(importPath, loaded);
      this.#chain.pop();
    }
    const loaded = this.#packages.get(importPath);
    return loaded === undefined ? undefined : { kind: "package", package: loaded };
  }

  #imported(
    spec: Import,
    importPath: string,
    directories: readonly string[],
    inModule: boolean,
  ): Promise<Assembled> {
    const { packageName: name, path } = spec;
    // Switches are the module's own: to a dependency's `@if`, all are off.
    const switches = inModule ? this.#switches : noSwitches();
    const own =
      name === "_" || !isIdentifier(name) ? [] : filesOfPackage(this.#reader, directories, name, switches);
    if (own.length > 0) {
      const inherited = inModule
        ? directories.flatMap((directory) => inheritedFiles(this.#reader, directory, name, switches))
        : [];
      return this.#assemble(name, importPath, [...inherited, ...own]);
    }
    const paths = directories.flatMap((directory) => ordinaryFiles(this.#reader, directory));
    const other = candidates(this.#reader, paths, switches).find(({ packageName }) => packageName !== "");
    const message = isIdentifier(name)
      ? `cannot find package "${path}": no files in package directory with package name "${name}"`
      : `cannot determine package name for "${path}"; set it explicitly with ':'`;
    throw loadError(message, [spec.literal], other && `Import it as "${path}:${other.packageName}".`);
  }
}

function add(injections: Map<Field, Injection[]>, field: Field, added: readonly Injection[]): void {
  if (added.length > 0) injections.set(field, [...(injections.get(field) ?? []), ...added]);
}
