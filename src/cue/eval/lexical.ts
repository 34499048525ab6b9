/** The names in scope while compiling. Each level here is one `Env` when evaluating. */
import type { Declaration, Identifier } from "../syntax/ast.ts";
import type { Span } from "../syntax/source.ts";
import type { Expr } from "./expr.ts";
import { keyOf } from "./key.ts";

/** A name that is no field's. */
export interface Binding {
  readonly declaration: Identifier;
  /** An alias or let must be used; the variable of a clause or pattern need not be. */
  readonly role: "alias" | "variable";
  used: boolean;
  refer(up: number, at: Span): Expr;
}

/** Most structs are searched faster than they could be indexed. */
const MOST_UNINDEXED = 16;

export class Lexical {
  readonly level: number;
  readonly #up: Lexical | undefined;
  readonly #declarations: readonly Declaration[];
  #fields: ReadonlySet<string | undefined> | undefined;
  bindings: Map<string, Binding> | undefined;

  constructor(up: Lexical | undefined, declarations: readonly Declaration[] = []) {
    this.level = up === undefined ? 0 : up.level + 1;
    this.#up = up;
    this.#declarations = declarations;
  }

  hasField(name: string): boolean {
    const declarations = this.#declarations;
    if (declarations.length > MOST_UNINDEXED)
      return (this.#fields ??= new Set(declarations.map(nameOf))).has(name);
    for (const declaration of declarations) if (nameOf(declaration) === name) return true;
    return false;
  }

  resolve(name: string, importPath: string, at: Span, up = 0): Expr | undefined {
    if (this.hasField(name)) return { kind: "field", at, up, key: keyOf(name, importPath) };
    const binding = this.bindings?.get(name);
    if (binding === undefined) return this.#up?.resolve(name, importPath, at, up + 1);
    binding.used = true;
    return binding.refer(up, at);
  }

  declares(name: string): boolean {
    return this.hasField(name) || this.bindings?.has(name) === true || this.#up?.declares(name) === true;
  }

  names(): string[] {
    const fields = this.#declarations.flatMap((declaration) => nameOf(declaration) ?? []);
    return [...fields, ...(this.bindings?.keys() ?? []), ...(this.#up?.names() ?? [])];
  }
}

/** A quoted label declares no name. */
export function nameOf(declaration: Declaration): string | undefined {
  return declaration.kind === "field" && declaration.label.kind === "identifier"
    ? declaration.label.name
    : undefined;
}
