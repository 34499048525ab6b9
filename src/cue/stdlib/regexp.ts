import { definePackage, fail, func, limitSize, predicate } from "./define.ts";
import { int, string } from "./parameters.ts";
import { compileRegex, matches } from "./regex.ts";

interface Match {
  readonly start: number;
  readonly text: string;
  /** The whole match, then each group; one that took no part is empty. */
  readonly groups: readonly string[];
}

/** At most `most` matches, or all if it is negative. An empty match right after another does not count. */
function* search(pattern: string, subject: string, most: number): Generator<Match, undefined> {
  const matcher = compileRegex(pattern).matcher(subject);
  let count = 0;
  let previousEnd = -1;
  while (count !== most && matcher.find()) {
    if (matcher.end() === previousEnd) continue;
    previousEnd = matcher.end();
    const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, group) => matcher.group(group) ?? "");
    count++;
    yield { start: matcher.start(), text: matcher.group() ?? "", groups };
  }
}

function first(pattern: string, subject: string): Match {
  return search(pattern, subject, 1).next().value ?? fail("no match");
}

function all(pattern: string, subject: string, most: number): Match[] {
  const found: Match[] = [];
  for (const match of search(pattern, subject, most)) limitSize(found.push(match), "elements");
  return found.length > 0 ? found : fail("no match");
}

function namedGroups(pattern: string, match: Match): Map<string, string> {
  const names = Object.entries(compileRegex(pattern).namedGroups()).sort(([a], [b]) => (a < b ? -1 : 1));
  return new Map(names.map(([name, group]) => [name, match.groups[group] ?? ""]));
}

function replace(pattern: string, subject: string, replacement: (match: Match) => string): string {
  let result = "";
  let copied = 0;
  for (const match of search(pattern, subject, -1)) {
    result += subject.slice(copied, match.start) + replacement(match);
    copied = match.start + match.text.length;
    limitSize(result.length, "characters");
  }
  return result + subject.slice(copied);
}

const REFERENCE = /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;

function expand(template: string, pattern: string, match: Match): string {
  return template.replace(REFERENCE, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return "$";
    return (
      (/^(?:0|[1-9]\d*)$/.test(name) ? match.groups[Number(name)] : namedGroups(pattern, match).get(name)) ??
      ""
    );
  });
}

export const members = definePackage({
  Valid: predicate([string], (pattern) => Boolean(compileRegex(pattern))),
  Match: predicate([string, string], matches),
  QuoteMeta: func([string], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
  Find: func([string, string], (pattern, subject) => first(pattern, subject).text),
  FindSubmatch: func([string, string], (pattern, subject) => first(pattern, subject).groups),
  FindNamedSubmatch: func([string, string], (pattern, subject) =>
    namedGroups(pattern, first(pattern, subject)),
  ),
  FindAll: func([string, string, int], (...query) => all(...query).map((match) => match.text)),
  FindAllSubmatch: func([string, string, int], (...query) => all(...query).map((match) => match.groups)),
  FindAllNamedSubmatch: func([string, string, int], (pattern, subject, most) =>
    all(pattern, subject, most).map((match) => namedGroups(pattern, match)),
  ),
  ReplaceAll: func([string, string, string], (pattern, subject, template) =>
    replace(pattern, subject, (match) => expand(template, pattern, match)),
  ),
  ReplaceAllLiteral: func([string, string, string], (pattern, subject, text) =>
    replace(pattern, subject, () => text),
  ),
});
