/** The names in scope while compiling. Each level here is one `Env` when evaluating. */
import type { Identifier } from "../syntax/ast.ts";
import type { Span } from "../syntax/source.ts";
import type { Expr } from "./expr.ts";

export interface Binding {
  readonly declaration: Identifier;
  /** A field may be declared many times, and need not be used. A variable of a `for` need not be used. */
  readonly role: "field" | "alias" | "variable";
  used: boolean;
  refer(up: number, at: Span): Expr;
}

export class Lexical {
  readonly #up: Lexical | undefined;
  readonly bindings = new Map<string, Binding>();

  constructor(up: Lexical | undefined) {
    this.#up = up;
  }

  get level(): number {
    return this.#up === undefined ? 0 : this.#up.level + 1;
  }

  resolve(name: string, at: Span, up = 0): Expr | undefined {
    const binding = this.bindings.get(name);
    if (binding === undefined) return this.#up?.resolve(name, at, up + 1);
    binding.used = true;
    return binding.refer(up, at);
  }

  names(): string[] {
    return [...this.bindings.keys(), ...(this.#up?.names() ?? [])];
  }

  find(name: string): Binding | undefined {
    return this.bindings.get(name) ?? this.#up?.find(name);
  }
}
