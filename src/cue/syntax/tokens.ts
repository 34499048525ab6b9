import type { Attribute, Identifier } from "./ast.ts";
import { Scanner, type Token } from "./scanner.ts";

/** What must follow a word for it to be a keyword, since each may also name a field. */
const keywordContexts = {
  package: /[ \t]+[\p{L}_$#]/uy,
  import: /[ \t]*[\p{L}_$#("'.]/uy,
  for: /[ \t]+[\p{L}_$#]/uy,
  let: /[ \t]+[\p{L}_$#]/uy,
  if: /(?![ \t]*(?:[:?,}\]\n]|![ \t]*:|=[^=~]|\/\/|$))/y,
};

/** A scanner with the steps that every rule of the grammar takes. */
export class Tokens extends Scanner {
  /** One string for each name, which takes less room and is compared at a glance. */
  readonly #names = new Map<string, string>();

  unexpected(wanted: string, hint?: string): never {
    return this.fail(`expected ${wanted}, found ${describeToken(this)}`, this.start, hint);
  }

  expect(token: Token): void {
    if (!this.at(token)) this.unexpected(`'${token}'`);
    this.next();
  }

  /** Takes the comma after an element, which the last one may lack. */
  separator(closer: Token, context: string): void {
    if (this.at(",")) this.next();
    else if (!this.at(closer) && !this.at("end")) this.fail(`missing ',' in ${context}`);
  }

  atKeyword(word: keyof typeof keywordContexts): boolean {
    if (!this.atWord(word)) return false;
    const context = keywordContexts[word];
    context.lastIndex = this.end;
    return context.test(this.text);
  }

  atWord(word: string): boolean {
    const { token, text, start, end } = this;
    return token === "identifier" && end - start === word.length && text.startsWith(word, start);
  }

  attribute(): Attribute {
    const { source, text, start, end } = this;
    const open = text.indexOf("(", start);
    this.next();
    return {
      kind: "attribute",
      source,
      start,
      end,
      name: text.slice(start + 1, open),
      body: text.slice(open + 1, end - 1),
    };
  }

  identifier(): Identifier {
    if (!this.at("identifier")) this.unexpected("'IDENT'");
    const { source, start, end } = this;
    const spelling = this.spelling();
    let name = this.#names.get(spelling);
    if (name === undefined) this.#names.set(spelling, (name = spelling));
    this.next();
    return { kind: "identifier", source, start, end, name };
  }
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
