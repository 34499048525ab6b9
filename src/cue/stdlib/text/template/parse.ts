import { quote } from "../../strconv/quote.ts";
import { FUNCTIONS, type TemplateFunction } from "./functions.ts";
import { type Action, literalOf, refuse, tokenize } from "./tokens.ts";
import type { Value } from "./value.ts";

export type Operand =
  | { readonly kind: "literal"; readonly value: Value }
  | { readonly kind: "nil" | "dot" }
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "function"; readonly name: string; readonly function: TemplateFunction }
  | { readonly kind: "field"; readonly name: string; readonly of: Operand }
  | { readonly kind: "group"; readonly pipeline: Pipeline };

export type Command = readonly [Operand, ...Operand[]];

export interface Pipeline {
  readonly line: number;
  readonly variables: readonly string[];
  /** `:=`, where `=` assigns to variables that exist. */
  readonly declares: boolean;
  readonly commands: readonly Command[];
}

export interface Branch {
  readonly kind: "if" | "with" | "range";
  readonly pipeline: Pipeline;
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[];
}

export type Statement =
  | Branch
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "print"; readonly pipeline: Pipeline }
  | { readonly kind: "break" | "continue" }
  | { readonly kind: "template"; readonly name: string; readonly line: number; readonly pipeline?: Pipeline };

/** By name. The text outside every `define` is the template named "". */
export type Templates = ReadonlyMap<string, readonly Statement[]>;

const DEEPEST = 200;

class Parser {
  readonly templates = new Map<string, readonly Statement[]>();
  readonly #pieces: (string | Action)[];
  #action: Action = { tokens: [], line: 1 };
  #variables = ["$"];
  #loops = 0;
  #depth = 0;

  constructor(source: string) {
    this.#pieces = tokenize(source).reverse();
  }

  /** Reads a template up to `end`, or to the end of the source, with variables of its own. */
  define(name: string, closer: "end" | undefined): void {
    const outer = [this.#variables, this.#loops] as const;
    [this.#variables, this.#loops] = [["$"], 0];
    const body = this.#statements();
    this.#close(closer);
    [this.#variables, this.#loops] = outer;
    const isBlank = (statements: readonly Statement[] = []): boolean =>
      statements.every((statement) => statement.kind === "text" && statement.text.trim() === "");
    if (isBlank(this.templates.get(name))) this.templates.set(name, body);
    else if (!isBlank(body)) this.#refuse(`multiple definition of template ${quote(name)}`);
  }

  /** Stops before the `end` or `else` that closes them. */
  #statements(): Statement[] {
    const statements: Statement[] = [];
    for (let piece = this.#pieces.pop(); piece !== undefined; piece = this.#pieces.pop()) {
      if (typeof piece === "string") {
        statements.push({ kind: "text", text: piece });
        continue;
      }
      this.#action = piece;
      if (this.#peek() === "end" || this.#peek() === "else") break;
      if (this.#depth === 0 && this.#accept("define"))
        this.#nested(() => this.define(this.#name(true), "end"));
      else statements.push(this.#nested(() => this.#statement()));
    }
    return statements;
  }

  #statement(): Statement {
    const keyword = this.#peek();
    if (keyword === "if" || keyword === "with" || keyword === "range") return this.#branch(keyword);
    if (keyword === "break" || keyword === "continue") {
      this.#close(keyword);
      return this.#loops > 0 ? { kind: keyword } : this.#refuse(`{{${keyword}}} outside {{range}}`);
    }
    if (!this.#accept("template") && !this.#accept("block"))
      return { kind: "print", pipeline: this.#pipeline() };
    const { line } = this.#action;
    const name = this.#name(false);
    const pipeline = keyword === "template" && this.#peek() === undefined ? undefined : this.#pipeline();
    if (keyword === "block") this.define(name, "end");
    return { kind: "template", name, line, pipeline };
  }

  #branch(kind: Branch["kind"]): Branch {
    this.#accept(kind);
    const known = this.#variables.length;
    const pipeline = this.#pipeline();
    if (pipeline.variables.length > 1 && kind !== "range") this.#refuse(`too many declarations in ${kind}`);
    this.#loops += Number(kind === "range");
    const body = this.#statements();
    this.#loops -= Number(kind === "range");
    const hasElse = this.#accept("else");
    const chained = hasElse && kind !== "range" && this.#peek() === kind;
    if (hasElse && !chained) this.#close(undefined);
    const otherwise = chained ? [this.#nested(() => this.#branch(kind))] : hasElse ? this.#statements() : [];
    if (!chained) this.#close("end");
    this.#variables.length = known;
    return { kind, pipeline, body, otherwise };
  }

  #pipeline(closer?: ")"): Pipeline {
    const { tokens, line } = this.#action;
    const declaration = /^(\$[^ ]*) (?:, (\$[^ ]*) )?(:?=) /.exec(`${tokens.slice(-4).reverse().join(" ")} `);
    const variables = declaration?.slice(1, 3).filter(Boolean) ?? [];
    tokens.length -= variables.length * 2;
    const commands: Command[] = [];
    do {
      const command: [Operand, ...Operand[]] = [this.#operand()];
      while (![undefined, "|", ")"].includes(this.#peek())) command.push(this.#operand());
      commands.push(command);
    } while (this.#accept("|"));
    if (closer === undefined) this.#close(undefined);
    else if (!this.#accept(closer)) this.#refuse("unclosed left paren");
    this.#variables.push(...variables);
    return { line, variables, declares: declaration?.[3] === ":=", commands };
  }

  #operand(): Operand {
    let operand = this.#term(this.#action.tokens.pop() ?? this.#refuse("missing value for command"));
    for (let next = this.#peek(); next?.startsWith("^"); next = this.#peek()) {
      this.#accept(next);
      operand = { kind: "field", name: next.slice("^.".length), of: operand };
    }
    return operand;
  }

  #term(token: string): Operand {
    const value = literalOf(token, this.#action.line);
    if (value !== undefined) return { kind: "literal", value };
    if (token === "nil" || token === ".") return { kind: token === "." ? "dot" : token };
    if (token === "(") return { kind: "group", pipeline: this.#nested(() => this.#pipeline(")")) };
    if (token.startsWith(".")) return { kind: "field", name: token.slice(1), of: { kind: "dot" } };
    if (token.startsWith("$")) {
      if (!this.#variables.includes(token)) this.#refuse(`undefined variable ${quote(token)}`);
      return { kind: "variable", name: token };
    }
    const found = FUNCTIONS.get(token);
    if (found) return { kind: "function", name: token, function: found };
    return this.#refuse(
      /^\p{L}/u.test(token) ? `function ${quote(token)} not defined` : `unexpected ${quote(token)}`,
    );
  }

  #name(isLast: boolean): string {
    const name = literalOf(this.#action.tokens.pop() ?? "", this.#action.line);
    if (isLast) this.#close(undefined);
    return typeof name === "string" ? name : this.#refuse("a template's name must be a string");
  }

  /** All that is left of the action must be `keyword`. */
  #close(keyword: string | undefined): void {
    const missing = keyword !== undefined && !this.#accept(keyword);
    const stray = this.#peek();
    if (missing || stray !== undefined)
      this.#refuse(`unexpected ${stray === undefined ? "EOF" : quote(stray)}`);
  }

  #nested<T>(parse: () => T): T {
    if (++this.#depth > DEEPEST) this.#refuse(`nested more than ${DEEPEST} levels deep`);
    const result = parse();
    this.#depth--;
    return result;
  }

  #peek(): string | undefined {
    return this.#action.tokens.at(-1);
  }

  #accept(token: string): boolean {
    return this.#peek() === token && this.#action.tokens.pop() === token;
  }

  #refuse(message: string): never {
    return refuse(this.#action.line, message);
  }
}

export function parseTemplates(source: string): Templates {
  const parser = new Parser(source);
  parser.define("", undefined);
  return parser.templates;
}
