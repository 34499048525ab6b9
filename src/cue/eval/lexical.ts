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
  /** For a let, the names of its own scope that its value refers to. */
  needs?: Binding[];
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
  /** The let whose value is being compiled. Its name there means what it does further out. */
  defining: Binding | undefined;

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
    const binding = this.#binding(name);
    if (binding === undefined) return this.#up?.resolve(name, importPath, at, up + 1);
    binding.used = true;
    if (this.defining !== undefined) (this.defining.needs ??= []).push(binding);
    return binding.refer(up, at);
  }

  declares(name: string): boolean {
    return this.hasField(name) || this.#binding(name) !== undefined || this.#up?.declares(name) === true;
  }

  names(): string[] {
    const fields = this.#declarations.flatMap((declaration) => nameOf(declaration) ?? []);
    const bound = [...(this.bindings?.keys() ?? [])].filter((name) => this.#binding(name) !== undefined);
    return [...fields, ...bound, ...(this.#up?.names() ?? [])];
  }

  #binding(name: string): Binding | undefined {
    const binding = this.bindings?.get(name);
    return binding === this.defining ? undefined : binding;
  }
}

/** A let that needs itself by way of others, if there is one. */
export function circularLet(bindings: Iterable<Binding>): Binding | undefined {
  const states = new Map<Binding, "open" | "done">();
  const pending = [...bindings].reverse();
  for (let binding; (binding = pending.at(-1)) !== undefined;) {
    if (states.has(binding)) {
      states.set(binding, "done");
      pending.pop();
      continue;
    }
    states.set(binding, "open");
    for (const needed of binding.needs ?? []) {
      if (states.get(needed) === "open") return needed;
      if (!states.has(needed)) pending.push(needed);
    }
  }
  return undefined;
}

/** A quoted label declares no name. */
export function nameOf(declaration: Declaration): string | undefined {
  return declaration.kind === "field" && declaration.label.kind === "identifier"
    ? declaration.label.name
    : undefined;
}
