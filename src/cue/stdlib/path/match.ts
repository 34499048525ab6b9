import { fail } from "../define.ts";
import { codeOf, runesOf } from "../utf8.ts";
import type { PathSystem } from "./system.ts";

type Term = "*" | ((rune: string) => boolean);

function parse(pattern: string, system: PathSystem): Term[] {
  const runes = runesOf(pattern).reverse();
  const malformed = (): never => fail("syntax error in pattern");
  const literal = (): string => {
    const rune = runes.pop();
    return (rune === "\\" && !system.windows ? runes.pop() : rune) ?? malformed();
  };
  const accept = (rune: string): boolean => runes.at(-1) === rune && runes.pop() === rune;
  const bound = (): number =>
    runes.at(-1) === "-" || runes.at(-1) === "]" ? malformed() : codeOf(literal());
  const terms: Term[] = [];
  while (runes.length > 0) {
    if (accept("*")) {
      terms.push(accept("*") ? fail("'**' is not supported in patterns as of yet") : "*");
    } else if (accept("?")) {
      terms.push((rune) => rune !== system.separator);
    } else if (accept("[")) {
      const negated = accept("^");
      const ranges: (readonly [number, number])[] = [];
      do {
        const low = bound();
        ranges.push([low, accept("-") ? bound() : low]);
      } while (!accept("]"));
      terms.push(
        (rune) => negated !== ranges.some(([low, high]) => low <= codeOf(rune) && codeOf(rune) <= high),
      );
    } else {
      const wanted = literal();
      terms.push((rune) => rune === wanted);
    }
  }
  return terms;
}

/** Shell patterns. Follows every place the pattern could have reached at once, so it never backtracks. */
export function matchPath(pattern: string, name: string, system: PathSystem): boolean {
  const runes = runesOf(name);
  let reached = [true, ...runes.map(() => false)];
  for (const term of parse(pattern, system)) {
    const next = [term === "*" && reached[0] === true];
    for (const [index, rune] of runes.entries()) {
      next.push(
        term === "*"
          ? reached[index + 1] === true || (next[index] === true && rune !== system.separator)
          : reached[index] === true && term(rune),
      );
    }
    reached = next;
  }
  return reached.at(-1) === true;
}
