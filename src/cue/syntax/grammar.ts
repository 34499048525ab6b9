import type * as ast from "./ast.ts";
import { limits } from "./limits.ts";
import { decodeNumber } from "./number.ts";
import { isBinaryOperator, isUnaryOperator, precedence } from "./operators.ts";
import { readString } from "./string.ts";
import { Tokens } from "./tokens.ts";

const wordOperators = new Set(["div", "mod", "quo", "rem"]);
const noAttributes: readonly ast.Attribute[] = [];

/** Parses declarations and expressions by recursive descent. */
export class Grammar {
  readonly #tokens: Tokens;
  readonly #lazy: boolean;
  #depth = 0;
  /** The deepest level in the operand being parsed. Each suffix puts all that came before it one further down. */
  #deepest = 0;
  /** The alias in the `[X=...]` last parsed, until that list turns out to be a label. */
  #patternAlias: ast.Identifier | undefined;

  constructor(tokens: Tokens, lazy: boolean) {
    this.#tokens = tokens;
    this.#lazy = lazy;
  }

  #descend(): void {
    this.#reach(++this.#depth);
  }

  #reach(level: number): void {
    this.#deepest = Math.max(this.#deepest, level);
    if (level <= limits.nesting) return;
    const message = `nesting is deeper than the limit of ${limits.nesting} levels`;
    this.#tokens.fail(message, this.#tokens.start, "Move inner parts to fields of their own.", "limit");
  }

  declarations(closer: "}" | "end"): ast.Declaration[] {
    const tokens = this.#tokens;
    const declarations: ast.Declaration[] = [];
    while (!tokens.at(closer) && !tokens.at("end")) {
      declarations.push(this.#declaration());
      tokens.separator(closer, "struct literal");
    }
    // A copy has no room to spare, and syntax is kept for as long as the program.
    return declarations.slice();
  }

  #declaration(): ast.Declaration {
    const tokens = this.#tokens;
    const { source, start, end } = tokens;
    if (tokens.at("attribute")) return tokens.attribute();
    if (tokens.at("...")) {
      tokens.next();
      return { kind: "ellipsis", source, start, end, type: undefined };
    }
    if (tokens.atKeyword("let")) return this.#let();
    if (tokens.atKeyword("for") || tokens.atKeyword("if")) return this.#comprehension();
    const first = this.#expression();
    const alias = this.#alias(first);
    const value = alias === undefined ? first : this.#expression();
    if (this.#atLabelEnd()) return this.#field(alias, value);
    this.#refuseLoneAlias();
    if (alias !== undefined) {
      const hint = `To set a field, write "${alias.name}: VALUE".`;
      tokens.fail('pre-v0.2 alias; use "let X = expr" instead', start, hint);
    }
    if (value.kind === "identifier" && !tokens.at(",") && !tokens.at("}") && !tokens.at("end")) {
      tokens.unexpected("label or ':'", labelHint(value.name, tokens));
    }
    return { kind: "embedding", source, start, end: value.end, value };
  }

  /** Takes the `=` that makes the expression before it an alias. */
  #alias(name: ast.Expression): ast.Identifier | undefined {
    if (!this.#tokens.at("=") || name.kind !== "identifier") return undefined;
    this.#tokens.next();
    return name;
  }

  #atLabelEnd(): boolean {
    const tokens = this.#tokens;
    if (tokens.at("~")) tokens.fail("postfix alias syntax requires @experiment(aliasv2)");
    return tokens.at(":") || tokens.at("?") || tokens.at("!");
  }

  #field(alias: ast.Identifier | undefined, written: ast.Expression): ast.Field {
    const tokens = this.#tokens;
    const label = this.#label(written);
    const presence = tokens.at("?") ? "optional" : tokens.at("!") ? "required" : "regular";
    if (presence !== "regular") tokens.next();
    tokens.expect(":");
    const first = this.#expression();
    let valueAlias = this.#alias(first);
    let value = valueAlias === undefined ? first : this.#expression();
    let attributes = noAttributes;
    const { source } = tokens;
    if (this.#atLabelEnd()) {
      this.#descend();
      const inner = this.#field(valueAlias, value);
      this.#depth--;
      valueAlias = undefined;
      value = {
        kind: "struct",
        source,
        start: inner.start,
        end: inner.end,
        braces: false,
        declarations: [inner],
      };
    } else {
      this.#refuseLoneAlias();
      if (tokens.at("attribute")) attributes = this.#attributes();
    }
    const { start } = alias ?? label;
    const end = tokens.previousEnd;
    return { kind: "field", source, start, end, alias, label, presence, valueAlias, value, attributes };
  }

  #label(written: ast.Expression): ast.FieldLabel {
    const tokens = this.#tokens;
    const { source, start, end } = written;
    switch (written.kind) {
      case "identifier":
        if (written.name === "_") tokens.fail("cannot use _ as label", start);
        return this.#unreserved(written);
      case "string":
      case "interpolation":
      case "parenthesized":
        return written;
      case "bytes":
        return { kind: "string", source, start, end, value: Buffer.from(written.value).toString() };
      case "null":
      case "bool":
        return { kind: "identifier", source, start, end, name: source.text.slice(start, end) };
      case "list": {
        const [constraint, second] = written.elements;
        if (constraint === undefined || constraint.kind === "comprehension" || (second ?? written.rest)) {
          return tokens.fail("square bracket must have exactly one element", start);
        }
        const alias = this.#patternAlias;
        this.#patternAlias = undefined;
        return { kind: "pattern", source, start, end, alias, constraint };
      }
      default: {
        const hint = tokens.at(":")
          ? 'A label that is not an identifier needs quotes: "my-name": 1.'
          : undefined;
        return tokens.fail("missing ',' in struct literal", tokens.start, hint);
      }
    }
  }

  #unreserved(name: ast.Identifier): ast.Identifier {
    if (name.name.startsWith("__"))
      this.#tokens.fail("identifiers starting with '__' are reserved", name.start);
    return name;
  }

  #refuseLoneAlias(): void {
    if (this.#patternAlias === undefined) return;
    this.#tokens.fail("alias values not allowed in this position", this.#patternAlias.start);
  }

  #attributes(): ast.Attribute[] {
    const attributes: ast.Attribute[] = [];
    while (this.#tokens.at("attribute")) attributes.push(this.#tokens.attribute());
    return attributes;
  }

  #let(): ast.Let {
    const { source, start } = this.#tokens;
    this.#tokens.next();
    const name = this.#unreserved(this.#tokens.identifier());
    this.#tokens.expect("=");
    const value = this.expression();
    return { kind: "let", source, start, end: value.end, name, value };
  }

  #comprehension(): ast.Comprehension {
    const tokens = this.#tokens;
    const { source, start } = tokens;
    const clauses: ast.Clause[] = [];
    this.#descend();
    do {
      clauses.push(this.#clause());
      if (tokens.at(",")) tokens.next();
    } while (!tokens.at("{"));
    const body = this.#struct();
    this.#depth--;
    if (tokens.atWord("else")) {
      tokens.fail(
        "else requires @experiment(try)",
        tokens.start,
        'Write a second "if" with the opposite condition.',
      );
    }
    return { kind: "comprehension", source, start, end: body.end, clauses, body };
  }

  #clause(): ast.Clause {
    const tokens = this.#tokens;
    const { source, start } = tokens;
    if (tokens.atWord("let")) return this.#let();
    if (tokens.atWord("if")) {
      tokens.next();
      const condition = this.expression();
      return { kind: "if", source, start, end: condition.end, condition };
    }
    if (!tokens.atWord("for")) tokens.unexpected("'{'");
    tokens.next();
    let key: ast.Identifier | undefined;
    let name = this.#unreserved(tokens.identifier());
    if (tokens.at(",")) {
      tokens.next();
      key = name;
      name = this.#unreserved(tokens.identifier());
    }
    if (!tokens.atWord("in")) tokens.unexpected("'in'");
    tokens.next();
    const value = this.expression();
    return { kind: "for", source, start, end: value.end, key, name, value };
  }

  expression(): ast.Expression {
    const expression = this.#expression();
    this.#refuseLoneAlias();
    return expression;
  }

  /** An expression that may yet turn out to be a label. */
  #expression(weakest = 1): ast.Expression {
    const tokens = this.#tokens;
    const { source, start } = tokens;
    let left = this.#unary();
    for (;;) {
      if (tokens.at("identifier") && wordOperators.has(tokens.spelling())) {
        const word = tokens.identifier();
        const right = this.#unary();
        const callee = { ...word, name: `__${word.name}` };
        left = { kind: "call", source, start, end: right.end, callee, arguments: [left, right] };
        continue;
      }
      const operator = tokens.token;
      if (!isBinaryOperator(operator) || precedence[operator] < weakest) return left;
      const operatorStart = tokens.start;
      tokens.next();
      const right = this.#expression(precedence[operator] + 1);
      left = { kind: "binary", source, start, end: right.end, operator, operatorStart, left, right };
    }
  }

  #unary(): ast.Expression {
    const tokens = this.#tokens;
    const { source, start } = tokens;
    this.#refuseLoneAlias();
    const deepestBefore = this.#deepest;
    this.#deepest = 0;
    this.#descend();
    const operator = tokens.token;
    let result: ast.Expression;
    if (!isUnaryOperator(operator)) result = this.#suffixes(this.#operand());
    else {
      tokens.next();
      const operand = this.#unary();
      result = { kind: "unary", source, start, end: operand.end, operator, operand };
    }
    this.#depth--;
    this.#reach(deepestBefore);
    return result;
  }

  #suffixes(operand: ast.Expression): ast.Expression {
    const tokens = this.#tokens;
    const { source, start } = operand;
    for (let target = operand; ;) {
      if (tokens.at(".") || tokens.at("[") || tokens.at("(")) this.#reach(this.#deepest + 1);
      if (tokens.at(".")) {
        tokens.next();
        const selector = this.#selector();
        target = { kind: "selection", source, start, end: selector.end, target, selector };
      } else if (tokens.at("[")) target = this.#index(target);
      else if (tokens.at("(")) target = this.#call(target);
      else if (tokens.at("...")) tokens.fail("postfix ... operator requires @experiment(explicitopen)");
      else return target;
    }
  }

  #selector(): ast.Identifier | ast.StringLiteral {
    if (this.#tokens.at("identifier")) return this.#tokens.identifier();
    if (!this.#tokens.at("quote")) this.#tokens.unexpected("selector");
    const selector = this.quoted();
    if (selector.kind === "string") return selector;
    return this.#tokens.fail(
      "invalid selector",
      selector.start,
      'Select a computed name by index: a["\\(b)"].',
    );
  }

  #index(target: ast.Expression): ast.Index | ast.Slice {
    const tokens = this.#tokens;
    const { source, start } = target;
    tokens.next();
    const low = tokens.at(":") ? undefined : this.expression();
    if (low !== undefined && !tokens.at(":")) {
      tokens.expect("]");
      return { kind: "index", source, start, end: tokens.previousEnd, target, index: low };
    }
    tokens.next();
    const high = tokens.at("]") ? undefined : this.expression();
    tokens.expect("]");
    return { kind: "slice", source, start, end: tokens.previousEnd, target, low, high };
  }

  #call(callee: ast.Expression): ast.Call {
    const tokens = this.#tokens;
    const { source, start } = callee;
    const values: ast.Expression[] = [];
    tokens.next();
    while (!tokens.at(")") && !tokens.at("end")) {
      values.push(this.expression());
      tokens.separator(")", "argument list");
    }
    tokens.expect(")");
    return { kind: "call", source, start, end: tokens.previousEnd, callee, arguments: values.slice() };
  }

  #operand(): ast.Expression {
    const tokens = this.#tokens;
    const { source, start, end } = tokens;
    switch (tokens.token) {
      case "identifier": {
        const word = tokens.identifier();
        if (word.name === "null") return { kind: "null", source, start, end };
        if (word.name !== "true" && word.name !== "false") return word;
        return { kind: "bool", source, start, end, value: word.name === "true" };
      }
      case "number": {
        const number = decodeNumber(tokens.spelling());
        if ("error" in number) return tokens.fail(number.error);
        tokens.next();
        return { kind: number.kind, source, start, end, text: number.text };
      }
      case "quote":
        return this.quoted();
      case "{":
        return this.#struct();
      case "[":
        return this.#list();
      case "_|_":
        tokens.next();
        return { kind: "bottom", source, start, end };
      case "(": {
        tokens.next();
        const value = this.expression();
        tokens.expect(")");
        return { kind: "parenthesized", source, start, end: tokens.previousEnd, value };
      }
      default:
        return tokens.unexpected(
          "operand",
          tokens.text.startsWith("/*", start) ? "Comments start with //." : undefined,
        );
    }
  }

  quoted(): ast.StringLiteral | ast.BytesLiteral | ast.Interpolation {
    return readString(this.#tokens, this.#interpolated);
  }

  readonly #interpolated = (): ast.Expression => {
    const expression = this.expression();
    if (!this.#tokens.at(")")) this.#tokens.unexpected("')' for string interpolation");
    return expression;
  };

  #struct(): ast.Struct {
    const tokens = this.#tokens;
    const { source, start } = tokens;
    const skipped = this.#lazy ? skipStruct(tokens) : undefined;
    if (skipped !== undefined) return skipped;
    tokens.next();
    const declarations = this.declarations("}");
    if (!tokens.at("}"))
      tokens.unexpected("'}'", `The { on line ${source.position(start).line} is never closed.`);
    tokens.next();
    return { kind: "struct", source, start, end: tokens.previousEnd, braces: true, declarations };
  }

  #list(): ast.List {
    const tokens = this.#tokens;
    const { source, start } = tokens;
    const elements: (ast.Expression | ast.Comprehension)[] = [];
    let alias: ast.Identifier | undefined;
    let rest: ast.Ellipsis | undefined;
    tokens.next();
    while (rest === undefined && !tokens.at("]") && !tokens.at("end")) {
      if (tokens.at("...")) rest = this.#rest();
      else if (tokens.atKeyword("for") || tokens.atKeyword("if")) elements.push(this.#comprehension());
      else {
        const first = this.expression();
        const named = this.#alias(first);
        alias ??= named;
        elements.push(named === undefined ? first : this.expression());
      }
      const { previousEnd } = tokens;
      const unwritten = tokens.atLineEnd() && elements.at(-1)?.kind !== "comprehension";
      tokens.separator("]", "list literal");
      if (unwritten && !tokens.at("]") && !tokens.at("end")) {
        tokens.fail("missing ',' before newline in list literal", previousEnd);
      }
    }
    tokens.expect("]");
    this.#patternAlias = alias;
    return { kind: "list", source, start, end: tokens.previousEnd, elements: elements.slice(), rest };
  }

  #rest(): ast.Ellipsis {
    const tokens = this.#tokens;
    const { source, start } = tokens;
    tokens.next();
    const type = tokens.at(",") || tokens.at("]") ? undefined : this.expression();
    return { kind: "ellipsis", source, start, end: tokens.previousEnd, type };
  }
}

/** Passes over a struct that opens on a line indented by two tabs, to be parsed if it is ever read. */
function skipStruct(tokens: Tokens): ast.Struct | undefined {
  const { source, text, start } = tokens;
  if (text[start + 1] !== "\n") return undefined;
  const line = text.lastIndexOf("\n", start) + 1;
  if (!text.startsWith("\t\t", line) || text[line + 2] === "\t") return undefined;
  const closingLine = text.indexOf("\n\t\t}", start);
  if (closingLine < 0) return undefined;
  const end = closingLine + "\n\t\t}".length;
  tokens.resumeAt(end);
  let declarations: readonly ast.Declaration[] | undefined;
  return {
    kind: "struct",
    source,
    start,
    end,
    braces: true,
    lazy: true,
    get declarations() {
      return (declarations ??= new Grammar(new Tokens(source, start + 1), false).declarations("}"));
    },
  };
}

function labelHint(word: string, tokens: Tokens): string | undefined {
  if (word === "import") return "Imports come after the package clause and before all fields.";
  if (word === "package") return "The package clause comes first in the file.";
  if (word === "#") return "Comments start with //.";
  return tokens.at("{") ? `To set a field, write "${word}: {".` : undefined;
}
