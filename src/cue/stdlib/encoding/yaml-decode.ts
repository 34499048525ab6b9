import {
  Composer,
  type CST,
  Lexer,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  Parser,
  type Scalar,
  type YAMLMap,
} from "yaml";
import { isNumeric, toDecimal } from "../../number/decimal.ts";
import { type Data, isList, isStruct, kindOf } from "../builtin.ts";
import { fail, limitSize } from "../define.ts";
import { quote } from "../strconv/quote.ts";
import { addField, limitDepth, limitTokens } from "./fields.ts";
import { NOT_FINITE, resolvePlain } from "./yaml-scalar.ts";

/** Digits after a leading zero that are no octal number of 64 bits, as in many account numbers, are text. */
function isPaddedNumber(text: string): boolean {
  return /^[+-]?0[\d_]+$/.test(text) && (/[89]/.test(text) || text.length > 23);
}

/** The library ends a block with a line break even where the text has none, as a multi-line CUE string has not. */
function scalarText({ source = "", type, range }: Scalar, text: string): string {
  const endsText = (type === "BLOCK_LITERAL" || type === "BLOCK_FOLDED") && range?.[1] === text.length;
  const unbroken = endsText && /\S/.test(text.slice(text.lastIndexOf("\n") + 1));
  return unbroken && source.endsWith("\n") ? source.slice(0, -1) : source;
}

/** Turns the nodes of one document into data. */
class Reader {
  readonly #text: string;
  readonly #lines: LineCounter;
  /** `value` is missing while the anchored node is being read. */
  readonly #anchors = new Map<string, { value?: Data; size: number }>();
  /** How many nodes the aliases so far stand for, and how many nodes there are with those. */
  #repeated = 0;
  #size = 0;

  constructor(text: string, lines: LineCounter) {
    this.#text = text;
    this.#lines = lines;
  }

  read(node: unknown): Data {
    if (isAlias(node)) {
      const anchor =
        this.#anchors.get(node.source) ?? this.#refuse(node, `unknown anchor '${node.source}' referenced`);
      if (anchor.value === undefined)
        this.#refuse(node, `anchor ${quote(node.source)} value contains itself`);
      this.#size += anchor.size;
      limitSize((this.#repeated += anchor.size), "elements");
      return anchor.value;
    }
    if (!isScalar(node) && !isSeq(node) && !isMap(node)) return null;
    const before = this.#size++;
    const anchor: { value?: Data; size: number } = { size: 0 };
    if (node.anchor !== undefined) this.#anchors.set(node.anchor, anchor);
    if (isScalar(node)) anchor.value = this.#scalar(node);
    else if (isMap(node)) anchor.value = this.#map(node);
    else anchor.value = node.items.map((item) => this.read(item));
    anchor.size = this.#size - before;
    return anchor.value;
  }

  #map(node: YAMLMap): Data {
    const fields = new Map<string, Data>();
    const merged = new Set<string>();
    for (const { key, value } of node.items) {
      if (isScalar(key) && key.type === "PLAIN" && key.source === "<<") {
        const sources = this.read(value);
        // CUE lets a merge override the keys written above it, which YAML itself does not.
        for (const source of isList(sources) ? sources.toReversed() : [sources]) {
          if (!isStruct(source)) this.#refuse(key, "map merge requires map or sequence of maps as the value");
          for (const [label, field] of source) {
            fields.set(label, field);
            merged.add(label);
          }
        }
        continue;
      }
      const label = this.#label(node, key).normalize();
      if (merged.has(label)) fields.set(label, this.read(value));
      else addField(fields, label, this.read(value));
    }
    return fields;
  }

  #label(map: YAMLMap, key: unknown): string {
    const value = this.read(key);
    if (isList(value) || isStruct(value) || value instanceof Uint8Array) {
      this.#refuse(map, `invalid map key: ${kindOf(value)}`);
    }
    return isNumeric(value) && isScalar(key) ? (key.source ?? "").replace(/^0(?=\d+$)/, "0o") : String(value);
  }

  #scalar(node: Scalar): Data {
    const text = scalarText(node, this.#text);
    const tag = node.tag?.replace("tag:yaml.org,2002:", "!!") ?? "!";
    if (tag === "!!str" || tag === "!!timestamp" || (tag === "!" && node.type !== "PLAIN")) return text;
    if (tag === "!!binary") return Buffer.from(text, "base64");
    if (NOT_FINITE.test(text)) this.#refuse(node, `CUE has no number ${text}`);

    const value = isPaddedNumber(text) ? text : resolvePlain(text);
    if (tag === "!" || tag === `!!${kindOf(value)}`) return value;
    if (tag === "!!float" && isNumeric(value)) return toDecimal(value);
    return this.#refuse(
      node,
      tag.startsWith("!!") ? `cannot decode ${quote(text)} as ${tag}` : `cannot unmarshal tag ${quote(tag)}`,
    );
  }

  #refuse(node: Node, message: string): never {
    return fail(`line ${this.#lines.linePos(node.range?.[0] ?? 0).line}: ${message}`);
  }
}

/** Checks the nesting while it is still a stack in the parser, since composing recurses. */
function* parse(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    limitTokens(++count, "YAML");
    yield* parser.next(lexeme);
    limitDepth(parser.stack.length);
  }
  yield* parser.end();
}

/** Text with no document in it counts as one null. */
export function decodeYamlStream(written: string): Data[] {
  // A carriage return alone breaks a line too, which the library does not know.
  const text = written.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false });
  return Array.from(composer.compose(parse(text, lineCounter), true), (document) => {
    const [error] = document.errors;
    if (error) fail(`line ${lineCounter.linePos(error.pos[0]).line}: ${error.message}`);
    return new Reader(text, lineCounter).read(document.contents);
  });
}

export function decodeYaml(text: string): Data {
  const [value = null, ...more] = decodeYamlStream(text);
  return more.length === 0 ? value : fail("expected a single YAML document");
}
