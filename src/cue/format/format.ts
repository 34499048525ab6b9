import type * as ast from "../syntax/ast.ts";
import { precedence } from "../syntax/operators.ts";
import { parseFile } from "../syntax/parser.ts";
import { type SourceFile, type Span, textOf } from "../syntax/source.ts";
import {
  headOf,
  holdsBrackets,
  isInfix,
  isPlainField,
  isSuffixed,
  labelCount,
  setsStruct,
  shorthandField,
  type Suffixed,
} from "./shape.ts";
import { type Gap, Writer } from "./writer.ts";

/** The file in the layout of `cue fmt`. Throws a `CueError` if it does not parse. */
export function formatSource(source: SourceFile): string {
  const file = parseFile(source, { comments: true });
  const writer = new Writer(source, file.comments);
  new Formatter(writer).file(file);
  return writer.finish();
}

/**
 * Each method starts with the writer at its node's first token. As in `cue fmt`, only fields, conditions, structs and lists
 * indent: an operator or a call that runs over lines does not.
 */
class Formatter {
  readonly #out: Writer;

  constructor(out: Writer) {
    this.#out = out;
  }

  file(file: ast.File): void {
    const out = this.#out;
    for (const attribute of file.attributes) {
      out.moveTo(attribute.start, "none", { least: 1 });
      this.#verbatim(attribute);
    }
    if (file.packageClause !== undefined) {
      out.moveTo(file.packageClause.start, "none", { least: 1 });
      out.write(`package ${file.packageClause.name.name}`, file.packageClause.end);
    }
    let previous: Span | undefined = file.packageClause;
    for (const declaration of file.importDeclarations) {
      out.moveTo(declaration.start, "none", { least: previous === undefined ? 1 : 2 });
      this.#imports(declaration);
      previous = declaration;
    }
    const [first] = file.declarations;
    if (first !== undefined) out.moveTo(first.start, "none", { least: previous === undefined ? 1 : 2 });
    this.#declarations(file.declarations);
  }

  #imports({ parenthesized, imports, start, end }: ast.ImportDeclaration): void {
    const out = this.#out;
    out.write(parenthesized ? "import (" : "import", start);
    out.indented(() => {
      for (const spec of imports) {
        out.moveTo(spec.start, "space", { least: parenthesized ? 1 : 0 });
        if (spec.alias !== undefined) out.write(`${spec.alias.name} `);
        this.#verbatim(spec.literal);
      }
      out.commentsBefore(end);
    });
    if (parenthesized) out.close(")", end, { least: imports.length > 0 ? 1 : 0 });
  }

  #verbatim(span: Span): void {
    this.#out.writeWhole(textOf(span), span);
  }

  #declarations(declarations: readonly ast.Declaration[]): void {
    const out = this.#out;
    let previous: ast.Declaration | undefined;
    for (const declaration of declarations) {
      if (previous !== undefined) {
        const breaks = out.breaksBefore(declaration.start);
        if (!breaks) out.write(",");
        else if (
          labelCount(previous) !== labelCount(declaration) ||
          setsStruct(previous) ||
          setsStruct(declaration)
        )
          out.endBlock();
        const apart = out.isDocumented(declaration.start) && !isPlainField(previous);
        out.moveTo(declaration.start, "space", { least: apart ? 2 : breaks ? 1 : 0 });
      }
      this.#declaration(declaration);
      previous = declaration;
    }
  }

  #declaration(node: ast.Declaration): void {
    switch (node.kind) {
      case "field":
        return this.#field(node);
      case "embedding":
        return this.expression(node.value);
      case "let":
        return this.#clause(node);
      case "comprehension":
        return this.#comprehension(node);
      case "ellipsis":
        this.#out.write("...", node.start + 3);
        return node.type === undefined ? undefined : this.#next(node.type, "none");
      case "attribute":
        return this.#verbatim(node);
    }
  }

  #field(field: ast.Field, leadsLine = this.#out.atLineStart): void {
    const out = this.#out;
    const { alias, label, valueAlias, value } = field;
    this.#alias(alias, label);
    if (label.kind === "pattern") {
      out.write("[");
      out.indented(() => {
        out.moveTo((label.alias ?? label.constraint).start, "none");
        this.#alias(label.alias, label.constraint);
        this.expression(label.constraint);
        out.commentsBefore(label.end);
      });
      out.close("]", label.end, { most: 0 });
    } else this.expression(label);
    out.write({ regular: ":", optional: "?:", required: "!:" }[field.presence]);
    const aligned = leadsLine && !holdsBrackets(value);
    const inner = shorthandField(value);
    const writeValue = (): void => {
      out.moveTo((valueAlias ?? value).start, aligned ? "column" : "space");
      this.#alias(valueAlias, value);
      if (inner === undefined) this.expression(value);
      else this.#field(inner, leadsLine || out.atLineStart);
    };
    if (value.kind === "struct" && value.braces) writeValue();
    else out.indented(writeValue);
    field.attributes.forEach((attribute, index) => {
      out.moveTo(attribute.start, aligned && index === 0 ? "column" : "space");
      this.#verbatim(attribute);
    });
  }

  #alias(alias: ast.Identifier | undefined, named: Span): void {
    if (alias === undefined) return;
    const spaced = named.source.text[named.start] === "=";
    this.#out.write(`${alias.name}${spaced ? " =" : "="}`, alias.end);
    this.#out.moveTo(named.start, spaced ? "space" : "none");
  }

  #comprehension({ clauses, body }: ast.Comprehension): void {
    clauses.forEach((clause, index) => {
      if (index > 0) this.#out.moveTo(clause.start, "space");
      this.#clause(clause);
    });
    this.#next(body, "space");
  }

  #clause(clause: ast.Clause): void {
    const out = this.#out;
    out.write(clause.kind);
    if (clause.kind === "if") {
      out.indented(() => this.#next(clause.condition, "space"));
      return;
    }
    if (clause.kind === "for" && clause.key !== undefined) {
      this.#next(clause.key, "space");
      out.write(",");
    }
    this.#next(clause.name, "space");
    out.write(clause.kind === "for" ? " in" : " =");
    this.#next(clause.value, "space");
  }

  #next(node: ast.Expression, gap: Gap, depth = 0): void {
    this.#out.moveTo(node.start, gap);
    this.expression(node, depth);
  }

  /** `depth` counts the operators and argument lists around it. Arithmetic has spaces only outside them all. */
  expression(node: ast.Expression, depth = 0): void {
    // A chain can be of any length, so it is unwound without recursion.
    const chain: (readonly [Suffixed, number])[] = [];
    let [head, headDepth] = [node, depth];
    while (isSuffixed(head)) {
      chain.push([head, headDepth]);
      const outer: Suffixed = head;
      head = headOf(outer);
      if (outer.kind === "binary") {
        if (head.kind !== "binary" || precedence[head.operator] !== precedence[outer.operator]) headDepth++;
      } else if (outer.kind === "index" || outer.kind === "slice") headDepth = 0;
    }
    this.#operand(head, headDepth);
    for (const [link, linkDepth] of chain.reverse()) this.#suffix(link, linkDepth);
  }

  #suffix(node: Suffixed, depth: number): void {
    const out = this.#out;
    switch (node.kind) {
      case "binary": {
        const { operator, right } = node;
        const tight =
          depth > 0 && precedence[operator] >= precedence["+"] && !textOf(right).startsWith(operator);
        out.write(tight ? operator : ` ${operator}`, node.operatorStart);
        if (out.breaksBefore(right.start)) out.endBlock();
        return this.#next(right, tight ? "none" : "space", depth + 1);
      }
      case "selection":
        out.write(node.target.kind === "int" ? " ." : ".");
        return this.#next(node.selector, "none");
      case "index":
        out.write("[");
        this.#next(node.index, "none", depth + 1);
        return out.write("]", node.end);
      case "slice": {
        out.write("[");
        if (node.low !== undefined) this.#next(node.low, "none", depth + 1);
        const bounds = [node.low?.kind, node.high?.kind];
        const spaced = depth === 0 && bounds.includes("binary") && !bounds.includes(undefined);
        out.write(spaced ? " :" : ":");
        if (node.high !== undefined) this.#next(node.high, spaced ? "space" : "none", depth + 1);
        return out.write("]", node.end);
      }
      case "call": {
        const [, right] = node.arguments;
        if (right !== undefined && isInfix(node)) {
          out.write(` ${textOf(node.callee)}`, node.callee.end);
          return this.#next(right, "space", depth + 1);
        }
        out.write("(");
        this.#elements(node.arguments, node.end, right === undefined ? depth : depth + 1);
        out.moveTo(node.end - 1, "none");
        return out.write(")", node.end);
      }
    }
  }

  #elements(
    elements: readonly (ast.Expression | ast.Comprehension | ast.Ellipsis)[],
    end: number,
    depth: number,
  ): void {
    const out = this.#out;
    elements.forEach((element, index) => {
      out.moveTo(element.start, index === 0 ? "none" : "space");
      if (element.kind === "comprehension" || element.kind === "ellipsis") this.#declaration(element);
      else this.expression(element, depth);
      if (index < elements.length - 1 || out.breaksBefore(end)) out.write(",");
    });
    out.commentsBefore(end);
  }

  #list({ elements, rest, end }: ast.List): void {
    const all = rest === undefined ? elements : [...elements, rest];
    this.#out.write("[");
    this.#out.indented(() => this.#elements(all, end, 0));
    this.#out.close("]", end, { most: all.length > 0 ? 2 : 0 });
  }

  #operand(node: Exclude<ast.Expression, Suffixed>, depth: number): void {
    const out = this.#out;
    switch (node.kind) {
      case "struct":
        return this.#struct(node);
      case "list":
        return this.#list(node);
      case "parenthesized":
        out.write("(");
        this.#next(node.value, "none", Math.max(0, depth - 1));
        return out.write(")", node.end);
      case "unary": {
        out.write(node.operator);
        const merges = /^(--|\+\+|<-|[<>!]=)/.test(
          node.operator + node.source.text.charAt(node.operand.start),
        );
        return this.#next(node.operand, merges && node.operator.length === 1 ? "space" : "none", depth);
      }
      case "float":
        return out.write(
          textOf(node)
            .replace(/^\./, "0.")
            .replace(/\.(?!\d)/, ".0")
            .replace("E", "e"),
          node.end,
        );
      case "string":
      case "bytes":
        return out.write(reindent(textOf(node), out.indent + 1), node.end);
      case "interpolation":
        return out.writeWhole(interpolationText(node), node);
      case "identifier":
      case "bottom":
      case "null":
      case "bool":
      case "int":
        return this.#verbatim(node);
    }
  }

  #struct({ declarations, end }: ast.Struct): void {
    const out = this.#out;
    const [first] = declarations;
    out.write("{");
    const broken = out.indented(() => {
      if (first !== undefined) out.moveTo(first.start, "none");
      this.#declarations(declarations);
      out.commentsBefore(end);
    });
    const endsInColumn = labelCount(declarations.at(-1)) > 0;
    out.close(
      "}",
      end,
      endsInColumn ? { least: broken ? 1 : 0 } : { most: broken || first !== undefined ? 2 : 0 },
    );
  }
}

/** Moves a multi-line literal, with its closing quotes, to the given indentation. */
function reindent(literal: string, indent: number): string {
  const [first = "", ...rest] = literal.split("\n");
  const shed = /^[ \t]*/.exec(rest.at(-1) ?? "")?.[0].length ?? 0;
  return [
    first,
    ...rest.map((line) => (line.length > shed ? "\t".repeat(indent) + line.slice(shed) : "")),
  ].join("\n");
}

function interpolationText(node: ast.Interpolation): string {
  const { source } = node;
  let text = "";
  let offset = node.start;
  node.parts.forEach((part, index) => {
    const end = node.parts[index + 1]?.start;
    const previous = node.parts[index - 1];
    if (index % 2 === 0 || end === undefined || previous === undefined) return;
    if (source.text.slice(previous.end, end).includes("\n")) return;
    const writer = new Writer(source, [], part.start);
    new Formatter(writer).expression(part, 1);
    text += source.text.slice(offset, part.start) + writer.finish().trimEnd();
    offset = part.end;
  });
  return text + source.text.slice(offset, node.end);
}
