// Valid CUE that does not mean what someone who knows HCL would take it to mean.
import type { File } from "../cue/syntax/ast.ts";
import { positionOf, textOf, type Span } from "../cue/syntax/source.ts";
import { formatPosition } from "./mistakes.ts";
import { walkPackage, type Scope } from "./scopes.ts";

const MOST_WARNINGS = 10;
/** `$${` is an escape in HCL, Compose and make, and a name in capitals is a variable of the environment. */
const HCL_INTERPOLATION = /(?<!\$)\$\{(?![A-Z\d_]+\})(([A-Za-z_]\w*)(?:\.\w+)*)\}/g;
const HCL_PREFIX = /^(?:var|local|each|count|module)\./;

/** Warnings about the user's own files. */
export function slipsIn(files: readonly File[]): string[] {
  const packageOf = (file: File): string | undefined => file.packageClause?.name.name;
  const slips: string[] = [];
  for (const name of new Set(files.filter(({ source }) => source.text.includes("${")).map(packageOf))) {
    walkPackage(
      files.filter((file) => packageOf(file) === name),
      (node, scope) => {
        if (slips.length === MOST_WARNINGS) return false;
        // An interpolation is judged as a whole, since only that shows how it is quoted.
        if (node.kind !== "string" && node.kind !== "interpolation") return true;
        const slip = literalDollar(node, scope);
        if (slip) slips.push(slip);
        return false;
      },
    );
  }
  return slips;
}

/** Scripts have a `${name}` of their own, so strings that are raw or of several lines are left alone. */
function literalDollar(literal: Span, scope: Scope): string | undefined {
  const text = textOf(literal);
  if (!text.includes("${") || !/^"(?!"")/.test(text)) return undefined;
  for (const [written, path = "", name = ""] of text.matchAll(HCL_INTERPOLATION)) {
    if (!HCL_PREFIX.test(path) && !scope.find(name)) continue;
    return `${formatPosition(positionOf(literal))}: ${written} is plain text in CUE; interpolate with \\(...), or keep it in a raw string, #"..."#`;
  }
  return undefined;
}
