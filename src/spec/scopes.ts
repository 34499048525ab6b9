// What the names in the user's files refer to, as far as the text tells.
import type { File } from "../cue/syntax/ast.ts";
import { childrenOf, walk, type Node } from "../cue/syntax/walk.ts";
import { remembered } from "../model/memo.ts";

/** The declarations, clauses or aliases that bind names at one level. */
export class Scope {
  readonly outer: Scope | undefined;
  /** Whether a value of its own begins here. An embedding or a comprehension adds to the struct around it. */
  readonly beginsValue: boolean;
  readonly #binders: readonly Node[];
  #byName: Map<string, Node[]> | undefined;

  constructor(binders: readonly Node[], outer?: Scope, beginsValue = false) {
    this.#binders = binders;
    this.outer = outer;
    this.beginsValue = beginsValue;
  }

  /** What binds the name at this level. */
  bindersOf(name: string): readonly Node[] {
    if (this.#binders.length === 0) return [];
    if (!this.#byName) {
      this.#byName = new Map();
      for (const binder of this.#binders)
        for (const each of namesBoundBy(binder)) remembered(this.#byName, each, () => []).push(binder);
    }
    return this.#byName.get(name) ?? [];
  }

  /** The nearest level that binds the name. */
  find(name: string): Scope | undefined {
    return this.bindersOf(name).length > 0 ? this : this.outer?.find(name);
  }
}

function namesBoundBy(binder: Node): string[] {
  if (binder.kind === "identifier") return [binder.name];
  if (binder.kind === "let") return [binder.name.name];
  if (binder.kind === "for") return [binder.key, binder.name].flatMap((each) => each?.name ?? []);
  if (binder.kind !== "field") return [];
  return [binder.alias, binder.label].flatMap((each) => (each?.kind === "identifier" ? each.name : []));
}

export interface Scoped {
  readonly node: Node;
  readonly scope: Scope;
}

export function scopedChildren({ node, scope }: Scoped): Scoped[] {
  if (node.kind === "comprehension") {
    // A clause binds its names for those after it.
    return childrenOf(node).map((child, index) => ({
      node: child,
      scope: new Scope(node.clauses.slice(0, index), scope),
    }));
  }
  const inner = scopeWithin(node, scope);
  return childrenOf(node).map((child) => ({ node: child, scope: inner }));
}

function scopeWithin(node: Node, scope: Scope): Scope {
  switch (node.kind) {
    case "struct":
      return new Scope(node.declarations, scope);
    case "comprehension":
      return new Scope(node.clauses, scope);
    case "list":
    case "let":
    case "call":
      return new Scope([], scope, true);
    case "field": {
      const alias = node.label.kind === "pattern" ? node.label.alias : undefined;
      const aliases = alias || node.valueAlias ? [alias ?? [], node.valueAlias ?? []].flat() : [];
      return new Scope(aliases, scope, true);
    }
    default:
      return scope;
  }
}

/** Visits one package's nodes in source order, and those below a node if `visit` gives true. */
export function walkPackage(files: readonly File[], visit: (node: Node, scope: Scope) => boolean): void {
  const own = files.filter(({ source }) => !/(?:^|\/)cue\.mod\//.test(source.name));
  const declarations = own.flatMap((file) => file.declarations);
  walk<Scope | undefined>(declarations, new Scope(declarations), (node, scope) =>
    scope && visit(node, scope) ? scopeWithin(node, scope) : undefined,
  );
}
