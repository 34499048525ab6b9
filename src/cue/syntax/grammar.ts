import type * as ast from "./ast.ts";
import { limits } from "./limits.ts";
import { decodeNumber } from "./number.ts";
import { isBinaryOperator, isUnaryOperator, precedence } from "./operators.ts";
import { Scanner, type Token } from "./scanner.ts";
import { readString } from "./string.ts";

/** What must follow a word for it to be a keyword, since each may also name a field. */
const keywordContexts = {
  package: /[ \t]+[\p{L}_$#]/uy,
  import: /[ \t]*[\p{L}_$#("'.]/uy,
  for: /[ \t]+[\p{L}_$#]/uy,
  let: /[ \t]+[\p{L}_$#]/uy,
  if: /(?![ \t]*(?:[:?,}\]\n]|![ \t]*:|=[^=~]|\/\/|$))/y,
};

const wordOperators = new Set(["div", "mod", "quo", "rem"]);
const noAttributes: readonly ast.Attribute[] = [];

/** Parses declarations and expressions by recursive descent. */
export class Grammar {
  readonly #scanner: Scanner;
  readonly #lazy: boolean;
  #depth = 0;
  /** The alias in the `[X=...]` last parsed, until that list turns out to be a label. */
  #patternAlias: ast.Identifier | undefined;

  constructor(scanner: Scanner, lazy: boolean) {
    this.#scanner = scanner;
    this.#lazy = lazy;
  }

  unexpected(wanted: string, hint?: string): never {
    const scanner = this.#scanner;
    return scanner.fail(`expected ${wanted}, found ${describeToken(scanner)}`, scanner.start, hint);
  }

  expect(token: Token): void {
    if (!this.#scanner.at(token)) this.unexpected(`'${token}'`);
    this.#scanner.next();
  }

  /** Takes the comma after an element, which the last one may lack. */
  separator(closer: Token, context: string): void {
    const scanner = this.#scanner;
    if (scanner.at(",")) scanner.next();
    else if (!scanner.at(closer) && !scanner.at("end")) scanner.fail(`missing ',' in ${context}`);
  }

  atKeyword(word: keyof typeof keywordContexts): boolean {
    if (!this.#atWord(word)) return false;
    const context = keywordContexts[word];
    context.lastIndex = this.#scanner.end;
    return context.test(this.#scanner.text);
  }

  #atWord(word: string): boolean {
    const { token, text, start, end } = this.#scanner;
    return token === "identifier" && end - start === word.length && text.startsWith(word, start);
  }

  #descend(): void {
    if (++this.#depth <= limits.nesting) return;
    const message = `nesting is deeper than the limit of ${limits.nesting} levels`;
    this.#scanner.fail(message, this.#scanner.start, "Move inner parts to fields of their own.", "limit");
  }

  declarations(closer: "}" | "end"): ast.Declaration[] {
    const scanner = this.#scanner;
    const declarations: ast.Declaration[] = [];
    while (!scanner.at(closer) && !scanner.at("end")) {
      declarations.push(this.#declaration());
      this.separator(closer, "struct literal");
    }
    return declarations;
  }

  #declaration(): ast.Declaration {
    const scanner = this.#scanner;
    const { source, start, end } = scanner;
    if (scanner.at("attribute")) return this.attribute();
    if (scanner.at("...")) {
      scanner.next();
      return { kind: "ellipsis", source, start, end, type: undefined };
    }
    if (this.atKeyword("let")) return this.#let();
    if (this.atKeyword("for") || this.atKeyword("if")) return this.#comprehension();
    const first = this.#expression();
    const alias = this.#alias(first);
    const value = alias === undefined ? first : this.#expression();
    if (this.#atLabelEnd()) return this.#field(alias, value);
    this.#refuseLoneAlias();
    if (alias !== undefined) {
      const hint = `To set a field, write "${alias.name}: VALUE".`;
      scanner.fail('pre-v0.2 alias; use "let X = expr" instead', start, hint);
    }
    if (value.kind === "identifier" && !scanner.at(",") && !scanner.at("}") && !scanner.at("end")) {
      this.unexpected("label or ':'", labelHint(value.name, scanner));
    }
    return { kind: "embedding", source, start, end: value.end, value };
  }

  /** Takes the `=` that makes the expression before it an alias. */
  #alias(name: ast.Expression): ast.Identifier | undefined {
    if (!this.#scanner.at("=") || name.kind !== "identifier") return undefined;
    this.#scanner.next();
    return name;
  }

  #atLabelEnd(): boolean {
    const scanner = this.#scanner;
    if (scanner.at("~")) scanner.fail("postfix alias syntax requires @experiment(aliasv2)");
    return scanner.at(":") || scanner.at("?") || scanner.at("!");
  }

  #field(alias: ast.Identifier | undefined, written: ast.Expression): ast.Field {
    const scanner = this.#scanner;
    const label = this.#label(written);
    const presence = scanner.at("?") ? "optional" : scanner.at("!") ? "required" : "regular";
    if (presence !== "regular") scanner.next();
    this.expect(":");
    const first = this.#expression();
    let valueAlias = this.#alias(first);
    let value = valueAlias === undefined ? first : this.#expression();
    let attributes = noAttributes;
    const { source } = scanner;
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
      if (scanner.at("attribute")) attributes = this.#attributes();
    }
    const { start } = alias ?? label;
    const end = scanner.previousEnd;
    return { kind: "field", source, start, end, alias, label, presence, valueAlias, value, attributes };
  }

  #label(written: ast.Expression): ast.FieldLabel {
    const scanner = this.#scanner;
    const { source, start, end } = written;
    switch (written.kind) {
      case "identifier":
        if (written.name === "_") scanner.fail("cannot use _ as label", start);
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
          return scanner.fail("square bracket must have exactly one element", start);
        }
        const alias = this.#patternAlias;
        this.#patternAlias = undefined;
        return { kind: "pattern", source, start, end, alias, constraint };
      }
      default: {
        const hint = scanner.at(":")
          ? 'A label that is not an identifier needs quotes: "my-name": 1.'
          : undefined;
        return scanner.fail("missing ',' in struct literal", scanner.start, hint);
      }
    }
  }

  #unreserved(name: ast.Identifier): ast.Identifier {
    if (name.name.startsWith("__"))
      this.#scanner.fail("identifiers starting with '__' are reserved", name.start);
    return name;
  }

  #refuseLoneAlias(): void {
    if (this.#patternAlias === undefined) return;
    this.#scanner.fail("alias values not allowed in this position", this.#patternAlias.start);
  }

  #attributes(): ast.Attribute[] {
    const attributes: ast.Attribute[] = [];
    while (this.#scanner.at("attribute")) attributes.push(this.attribute());
    return attributes;
  }

  attribute(): ast.Attribute {
    const { source, text, start, end } = this.#scanner;
    const open = text.indexOf("(", start);
    this.#scanner.next();
    return {
      kind: "attribute",
      source,
      start,
      end,
      name: text.slice(start + 1, open),
      body: text.slice(open + 1, end - 1),
    };
  }

  identifier(): ast.Identifier {
    const scanner = this.#scanner;
    if (!scanner.at("identifier")) this.unexpected("'IDENT'");
    const { source, start, end } = scanner;
    const name = scanner.spelling();
    scanner.next();
    return { kind: "identifier", source, start, end, name };
  }

  #let(): ast.Let {
    const { source, start } = this.#scanner;
    this.#scanner.next();
    const name = this.#unreserved(this.identifier());
    this.expect("=");
    const value = this.expression();
    return { kind: "let", source, start, end: value.end, name, value };
  }

  #comprehension(): ast.Comprehension {
    const scanner = this.#scanner;
    const { source, start } = scanner;
    const clauses: ast.Clause[] = [];
    this.#descend();
    do {
      clauses.push(this.#clause());
      if (scanner.at(",")) scanner.next();
    } while (!scanner.at("{"));
    const body = this.#struct();
    this.#depth--;
    if (this.#atWord("else")) {
      scanner.fail(
        "else requires @experiment(try)",
        scanner.start,
        'Write a second "if" with the opposite condition.',
      );
    }
    return { kind: "comprehension", source, start, end: body.end, clauses, body };
  }

  #clause(): ast.Clause {
    const scanner = this.#scanner;
    const { source, start } = scanner;
    if (this.#atWord("let")) return this.#let();
    if (this.#atWord("if")) {
      scanner.next();
      const condition = this.expression();
      return { kind: "if", source, start, end: condition.end, condition };
    }
    if (!this.#atWord("for")) this.unexpected("'{'");
    scanner.next();
    let key: ast.Identifier | undefined;
    let name = this.#unreserved(this.identifier());
    if (scanner.at(",")) {
      scanner.next();
      key = name;
      name = this.#unreserved(this.identifier());
    }
    if (!this.#atWord("in")) this.unexpected("'in'");
    scanner.next();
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
    const scanner = this.#scanner;
    const { source, start } = scanner;
    let left = this.#unary();
    for (;;) {
      if (scanner.at("identifier") && wordOperators.has(scanner.spelling())) {
        const word = this.identifier();
        const right = this.#unary();
        const callee = { ...word, name: `__${word.name}` };
        left = { kind: "call", source, start, end: right.end, callee, arguments: [left, right] };
        continue;
      }
      const operator = scanner.token;
      if (!isBinaryOperator(operator) || precedence[operator] < weakest) return left;
      const operatorStart = scanner.start;
      scanner.next();
      const right = this.#expression(precedence[operator] + 1);
      left = { kind: "binary", source, start, end: right.end, operator, operatorStart, left, right };
    }
  }

  #unary(): ast.Expression {
    const scanner = this.#scanner;
    const { source, start } = scanner;
    this.#refuseLoneAlias();
    this.#descend();
    const operator = scanner.token;
    let result: ast.Expression;
    if (!isUnaryOperator(operator)) result = this.#suffixes(this.#operand());
    else {
      scanner.next();
      const operand = this.#unary();
      result = { kind: "unary", source, start, end: operand.end, operator, operand };
    }
    this.#depth--;
    return result;
  }

  #suffixes(operand: ast.Expression): ast.Expression {
    const scanner = this.#scanner;
    const { source, start } = operand;
    for (let target = operand; ;) {
      if (scanner.at(".")) {
        scanner.next();
        const selector = this.#selector();
        target = { kind: "selection", source, start, end: selector.end, target, selector };
      } else if (scanner.at("[")) target = this.#index(target);
      else if (scanner.at("(")) target = this.#call(target);
      else if (scanner.at("...")) scanner.fail("postfix ... operator requires @experiment(explicitopen)");
      else return target;
    }
  }

  #selector(): ast.Identifier | ast.StringLiteral {
    if (this.#scanner.at("identifier")) return this.identifier();
    if (!this.#scanner.at("quote")) this.unexpected("selector");
    const selector = this.quoted();
    if (selector.kind === "string") return selector;
    return this.#scanner.fail(
      "invalid selector",
      selector.start,
      'Select a computed name by index: a["\\(b)"].',
    );
  }

  #index(target: ast.Expression): ast.Index | ast.Slice {
    const scanner = this.#scanner;
    const { source, start } = target;
    scanner.next();
    const low = scanner.at(":") ? undefined : this.expression();
    if (low !== undefined && !scanner.at(":")) {
      this.expect("]");
      return { kind: "index", source, start, end: scanner.previousEnd, target, index: low };
    }
    scanner.next();
    const high = scanner.at("]") ? undefined : this.expression();
    this.expect("]");
    return { kind: "slice", source, start, end: scanner.previousEnd, target, low, high };
  }

  #call(callee: ast.Expression): ast.Call {
    const scanner = this.#scanner;
    const { source, start } = callee;
    const values: ast.Expression[] = [];
    scanner.next();
    while (!scanner.at(")") && !scanner.at("end")) {
      values.push(this.expression());
      this.separator(")", "argument list");
    }
    this.expect(")");
    return { kind: "call", source, start, end: scanner.previousEnd, callee, arguments: values };
  }

  #operand(): ast.Expression {
    const scanner = this.#scanner;
    const { source, start, end } = scanner;
    switch (scanner.token) {
      case "identifier": {
        const word = this.identifier();
        if (word.name === "null") return { kind: "null", source, start, end };
        if (word.name !== "true" && word.name !== "false") return word;
        return { kind: "bool", source, start, end, value: word.name === "true" };
      }
      case "number": {
        const number = decodeNumber(scanner.spelling());
        if ("error" in number) return scanner.fail(number.error);
        scanner.next();
        return { kind: number.kind, source, start, end, text: number.text };
      }
      case "quote":
        return this.quoted();
      case "{":
        return this.#struct();
      case "[":
        return this.#list();
      case "_|_":
        scanner.next();
        return { kind: "bottom", source, start, end };
      case "(": {
        scanner.next();
        const value = this.expression();
        this.expect(")");
        return { kind: "parenthesized", source, start, end: scanner.previousEnd, value };
      }
      default:
        return this.unexpected(
          "operand",
          scanner.text.startsWith("/*", start) ? "Comments start with //." : undefined,
        );
    }
  }

  quoted(): ast.StringLiteral | ast.BytesLiteral | ast.Interpolation {
    return readString(this.#scanner, this.#interpolated);
  }

  readonly #interpolated = (): ast.Expression => {
    const expression = this.expression();
    if (!this.#scanner.at(")")) this.unexpected("')' for string interpolation");
    return expression;
  };

  #struct(): ast.Struct {
    const scanner = this.#scanner;
    const { source, start } = scanner;
    const skipped = this.#lazy ? skipStruct(scanner) : undefined;
    if (skipped !== undefined) return skipped;
    scanner.next();
    const declarations = this.declarations("}");
    if (!scanner.at("}"))
      this.unexpected("'}'", `The { on line ${source.position(start).line} is never closed.`);
    scanner.next();
    return { kind: "struct", source, start, end: scanner.previousEnd, braces: true, declarations };
  }

  #list(): ast.List {
    const scanner = this.#scanner;
    const { source, start } = scanner;
    const elements: (ast.Expression | ast.Comprehension)[] = [];
    let alias: ast.Identifier | undefined;
    let rest: ast.Ellipsis | undefined;
    scanner.next();
    while (rest === undefined && !scanner.at("]") && !scanner.at("end")) {
      if (scanner.at("...")) rest = this.#rest();
      else if (this.atKeyword("for") || this.atKeyword("if")) elements.push(this.#comprehension());
      else {
        const first = this.expression();
        const named = this.#alias(first);
        alias ??= named;
        elements.push(named === undefined ? first : this.expression());
      }
      const { previousEnd } = scanner;
      const unwritten = scanner.atLineEnd() && elements.at(-1)?.kind !== "comprehension";
      this.separator("]", "list literal");
      if (unwritten && !scanner.at("]") && !scanner.at("end")) {
        scanner.fail("missing ',' before newline in list literal", previousEnd);
      }
    }
    this.expect("]");
    this.#patternAlias = alias;
    return { kind: "list", source, start, end: scanner.previousEnd, elements, rest };
  }

  #rest(): ast.Ellipsis {
    const scanner = this.#scanner;
    const { source, start } = scanner;
    scanner.next();
    const type = scanner.at(",") || scanner.at("]") ? undefined : this.expression();
    return { kind: "ellipsis", source, start, end: scanner.previousEnd, type };
  }
}

/** Passes over a struct that opens on a line indented by two tabs, to be parsed if it is ever read. */
function skipStruct(scanner: Scanner): ast.Struct | undefined {
  const { source, text, start } = scanner;
  if (text[start + 1] !== "\n") return undefined;
  const line = text.lastIndexOf("\n", start) + 1;
  if (!text.startsWith("\t\t", line) || text[line + 2] === "\t") return undefined;
  const closingLine = text.indexOf("\n\t\t}", start);
  if (closingLine < 0) return undefined;
  const end = closingLine + "\n\t\t}".length;
  scanner.resumeAt(end);
  let declarations: readonly ast.Declaration[] | undefined;
  return {
    kind: "struct",
    source,
    start,
    end,
    braces: true,
    lazy: true,
    get declarations() {
      return (declarations ??= new Grammar(new Scanner(source, start + 1), false).declarations("}"));
    },
  };
}

function describeToken(scanner: Scanner): string {
  if (scanner.atLineEnd()) return "newline";
  switch (scanner.token) {
    case "end":
      return "'EOF'";
    case "identifier":
      return `'IDENT' ${scanner.spelling()}`;
    case "number":
      return `'${/^[\d_]+$/.test(scanner.spelling()) ? "INT" : "FLOAT"}' ${scanner.spelling()}`;
    case "quote":
      return "'STRING'";
    case "attribute":
      return "'ATTRIBUTE'";
    default:
      return `'${scanner.token}'`;
  }
}

function labelHint(word: string, scanner: Scanner): string | undefined {
  if (word === "import") return "Imports come after the package clause and before all fields.";
  if (word === "package") return "The package clause comes first in the file.";
  if (word === "#") return "Comments start with //.";
  return scanner.at("{") ? `To set a field, write "${word}: {".` : undefined;
}
