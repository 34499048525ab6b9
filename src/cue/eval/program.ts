/** Compiles packages, each to the vertex at its top. */
import { CueError, problemAt } from "../error.ts";
import type { Host, Problem } from "../host.ts";
import type { LoadedPackage } from "../load/package.ts";
import { whyUnsupported } from "../stdlib/registry.ts";
import type * as ast from "../syntax/ast.ts";
import { parseExpression } from "../syntax/parser.ts";
import type { Span } from "../syntax/source.ts";
import { callableOf } from "./calls.ts";
import { compile } from "./compile.ts";
import { compileBody } from "./compile-struct.ts";
import { Conjunct, Env } from "./conjunct.ts";
import { type Body, type Expr, literal, PRESENT, referenceTo } from "./expr.ts";
import { expressionOf } from "./handle.ts";
import { formatPath, type Key, keyOf } from "./key.ts";
import { Lexical, nameOf } from "./lexical.ts";
import type { Library } from "./library.ts";
import { singleMark } from "./marks.ts";
import { predeclared } from "./predeclared.ts";
import { group } from "./scope.ts";
import { closest } from "./suggestion.ts";
import { Vertex } from "./vertex.ts";

export class Compiler {
  readonly main: LoadedPackage;
  readonly library: Library;
  readonly host: Host | undefined;
  problems: Problem[] = [];
  readonly #roots = new Map<LoadedPackage, Vertex>();

  constructor(main: LoadedPackage, library: Library, host: Host | undefined) {
    this.main = main;
    this.library = library;
    this.host = host;
  }

  /** Throws `CueError` for what was found wrong while `action` compiled. */
  checked<T>(action: () => T): T {
    this.problems = [];
    const result = action();
    if (this.problems.length > 0) throw new CueError(this.problems);
    return result;
  }

  rootOf(loaded: LoadedPackage): Vertex {
    const known = this.#roots.get(loaded);
    if (known !== undefined) return known;
    const root = new Vertex(undefined, loaded === this.main ? "" : { identifier: loaded.importPath }, false);
    root.presence = PRESENT;
    this.#roots.set(loaded, root);
    const names = new Set(loaded.files.flatMap(({ declarations }) => declarations.map(nameOf)));
    const env = new Env(undefined, root, undefined, false);
    // The files are one struct literal: what one embeds allows the fields of the others.
    const embeds = ({ declarations }: ast.File): boolean =>
      declarations.some(({ kind }) => kind === "embedding" || kind === "comprehension");
    const files = loaded.files.length > 1 && loaded.files.some(embeds) ? group(undefined) : undefined;
    const field = (name: string, up: number, at: Span): Expr | undefined =>
      names.has(name) ? { kind: "field", at, up, key: keyOf(name, loaded.importPath) } : undefined;
    for (const { source, imports, declarations } of loaded.files) {
      const file = new FileContext(this, loaded, field);
      for (const one of imports) file.import(one);
      const own = compileBody(file, undefined, declarations, false);
      const body = files === undefined ? own : { ...own, grouped: true };
      const at: ast.Struct = {
        kind: "struct",
        braces: false,
        declarations,
        source,
        start: declarations[0]?.start ?? 0,
        end: source.text.length,
      };
      const struct: Expr = { kind: "struct", at, body: () => body };
      root.conjuncts.push(Conjunct.of(struct, env).with(struct, env, files));
    }
    return root;
  }

  /** `has` says which fields the top level has. Standard packages may be used without an import. */
  expression(text: string, has: (name: string) => boolean): Expr {
    const root = this.rootOf(this.main);
    const file = new FileContext(this, this.main, (name, _up, at) =>
      has(name)
        ? { kind: "select", at, target: referenceTo(root, at), key: keyOf(name, this.main.importPath) }
        : undefined,
    );
    for (const path of this.library.keys()) {
      const name = path.slice(path.lastIndexOf("/") + 1);
      if (!has(name)) file.imports.set(name, path);
    }
    return this.checked(() => compile(file, new Lexical(undefined), parseExpression(text)));
  }
}

/** What the expressions of one file can refer to beyond its own declarations. */
export class FileContext {
  readonly package: LoadedPackage;
  /** By the name that the file uses: a package's vertex, or the path of a standard package. */
  readonly imports = new Map<string, Vertex | string>();
  /** The labels around what is being compiled. */
  readonly path: Key[] = [];
  readonly #compiler: Compiler;
  readonly #field: (name: string, up: number, at: Span) => Expr | undefined;

  constructor(
    compiler: Compiler,
    loaded: LoadedPackage,
    field: (name: string, up: number, at: Span) => Expr | undefined,
  ) {
    this.#compiler = compiler;
    this.package = loaded;
    this.#field = field;
  }

  import(node: ast.Import): void {
    const target = this.package.imports.get(node);
    if (target?.kind === "package") {
      this.imports.set(node.name, this.#compiler.rootOf(target.package));
      return;
    }
    this.imports.set(node.name, node.path);
    if (this.#compiler.library.has(node.path)) return;
    const why = whyUnsupported(node.path);
    const message = why ?? `builtin package "${node.path}" undefined`;
    this.#compiler.problems.push(problemAt(why === undefined ? "load" : "unsupported", message, [node]));
  }

  reject(message: string, at: Span, ...others: Span[]): Expr {
    this.#report(problemAt("syntax", message, [at, ...others]));
    return { kind: "error", at, message, fatal: true };
  }

  #report(problem: Problem): void {
    this.#compiler.problems.push({ ...problem, path: formatPath(this.path) });
  }

  /** Compiles a body that was put off. Its mistakes are errors of the value, since evaluation has begun. */
  late(action: () => Body): Body {
    const before = this.#compiler.problems.length;
    const body = action();
    const [problem] = this.#compiler.problems.splice(before);
    const at = body.declarations[0]?.at;
    if (problem === undefined || at === undefined) return body;
    const value: Expr = { kind: "error", at, message: problem.message, fatal: true };
    return { ...body, index: undefined, declarations: [{ kind: "embed", at, value }] };
  }

  /** A name that no enclosing scope of the file declares. */
  resolve(node: ast.Identifier, scope: Lexical): Expr {
    const { name } = node;
    const imported = this.imports.get(name);
    if (typeof imported === "string") return this.reject(`cannot use package ${name} as a value`, node);
    if (imported !== undefined) return referenceTo(imported, node);
    const found = this.#field(name, scope.level, node) ?? predeclared(name, node);
    if (found !== undefined) return found;
    const message = `reference "${name}" not found`;
    const topLevel = this.package.files.flatMap(({ declarations }) =>
      declarations.flatMap((each) => nameOf(each) ?? []),
    );
    const meant = closest(name, [...scope.names(), ...topLevel]);
    this.#report(problemAt("syntax", message, [node], meant && `did you mean ${meant}?`));
    return { kind: "error", at: node, message, fatal: true };
  }

  /** `name.member`, if `name` is a standard package. */
  builtin(name: string, member: string, at: Span): Expr | undefined {
    const path = this.imports.get(name);
    if (typeof path !== "string") return undefined;
    const found = this.#compiler.library.get(path)?.get(member);
    if (found === undefined)
      return { kind: "error", at, message: `undefined field: ${member}`, fatal: false };
    if (found.type === "function") return literal(callableOf(`${path}.${member}`, found), at);
    if (found.type === "constant") return expressionOf(found.value, at);
    const alone = new FileContext(this.#compiler, this.package, () => undefined);
    return compile(alone, new Lexical(undefined), parseExpression(found.text, ""));
  }

  /** A field's value together with what its `@tag` and `@embed` attributes add. */
  inject(field: ast.Field, value: Expr): Expr {
    if (field.attributes.length === 0) return value;
    const terms = (this.package.injections.get(field) ?? []).map(({ value: node, tag }): Expr => {
      const data = compile(this, new Lexical(undefined), node);
      const marks = tag === undefined ? undefined : singleMark(this.#compiler.host?.markTag(tag));
      return marks === undefined ? data : { kind: "marked", at: node, marks, value: data };
    });
    if (this.package.unsetTags.has(field)) terms.push({ kind: "unsetTag", at: field });
    return terms.length === 0 ? value : { kind: "and", at: value.at, terms: [value, ...terms] };
  }
}
