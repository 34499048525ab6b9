import { PravoError } from "../../model/diagnostic.ts";
import { byText } from "../../model/text.ts";

const VERSION = /^(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z.-]+)?$/;
const CONDITION = /^(=|!=|>=|<=|>|<|~>|)\s*(\S+)$/;

interface Version {
  /** As many of major, minor and patch as were written. */
  readonly numbers: readonly number[];
  readonly prerelease: readonly string[];
}

function parseVersion(text: string): Version | undefined {
  const [, major, minor, patch, prerelease] = VERSION.exec(text) ?? [];
  if (major === undefined) return undefined;
  const numbers = [major, minor, patch].filter((part) => part !== undefined).map(Number);
  return { numbers, prerelease: prerelease?.split(".") ?? [] };
}

/** Whether this names one release. Such a text is safe to use as a directory name. */
export function isVersion(text: string): boolean {
  return parseVersion(text)?.numbers.length === 3;
}

function compareIdentifiers(a: string, b: string): number {
  const [aNumeric, bNumeric] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  if (aNumeric && bNumeric) return Number(a) - Number(b);
  if (aNumeric !== bNumeric) return aNumeric ? -1 : 1;
  return byText(a, b);
}

/** The precedence of Semantic Versioning. */
function compare(a: Version, b: Version): number {
  for (const index of [0, 1, 2]) {
    const order = (a.numbers[index] ?? 0) - (b.numbers[index] ?? 0);
    if (order !== 0) return order;
  }
  if (a.prerelease.length === 0 || b.prerelease.length === 0) {
    return b.prerelease.length - a.prerelease.length;
  }
  for (const [index, identifier] of a.prerelease.entries()) {
    const other = b.prerelease[index];
    const order = other === undefined ? 1 : compareIdentifiers(identifier, other);
    if (order !== 0) return order;
  }
  return a.prerelease.length - b.prerelease.length;
}

/** Leaves out repetitions and whatever is not a version. */
export function newestFirst(texts: Iterable<string>): string[] {
  return [...new Set(texts)]
    .flatMap((text) => {
      const version = parseVersion(text);
      return version?.numbers.length === 3 ? [{ text, version }] : [];
    })
    .sort((a, b) => compare(b.version, a.version))
    .map(({ text }) => text);
}

interface Condition {
  readonly operator: string;
  readonly bound: Version;
}

function holds({ operator, bound }: Condition, version: Version): boolean {
  const order = compare(version, bound);
  switch (operator) {
    case "!=":
      return order !== 0;
    case ">":
      return order > 0;
    case ">=":
      return order >= 0;
    case "<":
      return order < 0;
    case "<=":
      return order <= 0;
    case "~>": {
      const fixed = bound.numbers.slice(0, Math.max(1, bound.numbers.length - 1));
      return order >= 0 && fixed.every((number, index) => number === version.numbers[index]);
    }
    default:
      return order === 0;
  }
}

/** The test that a `$version` such as `>= 2.4, < 3.0` stands for. `owner` is named in an error. */
export function parseConstraints(text: string | undefined, owner: string): (version: string) => boolean {
  const conditions = (text?.trim() ? text.split(",") : []).map((part): Condition => {
    const [, operator = "", written = ""] = CONDITION.exec(part.trim()) ?? [];
    const bound = parseVersion(written);
    if (bound) return { operator: operator || "=", bound };
    throw new PravoError("specification", `${owner}: ${JSON.stringify(text)} is not a version constraint`, {
      hint: 'Join conditions with commas, as in ">= 2.4, < 3.0". The operators are =, !=, >, >=, <, <= and ~>.',
    });
  });
  const admitsPrerelease = conditions.some(({ operator }) => operator === "=");
  return (candidate) => {
    const version = parseVersion(candidate);
    if (!version || (version.prerelease.length > 0 && !admitsPrerelease)) return false;
    return conditions.every((condition) => holds(condition, version));
  };
}
