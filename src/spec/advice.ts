// Hints for the CUE errors that come of writing a root as one would in HCL.
import { readdirSync } from "node:fs";
import type { Position, Problem } from "../cue/host.ts";
import type { FileSystem } from "../cue/load/file-system.ts";
import { lineReader } from "../cue/render.ts";
import { builtinPaths } from "../cue/stdlib/registry.ts";
import { isGenerated, PRAVO_PACKAGE } from "./generate/names.ts";

/** A line of source, cut at a position. */
export interface Spot {
  readonly before: string;
  readonly after: string;
}

/** Gives the spots of a problem that lie in the user's files. */
export function spotReader(directory: string, fileSystem?: FileSystem): (problem: Problem) => Spot[] {
  const lineAt = lineReader(directory, fileSystem);
  const spotAt = (position: Position): Spot => {
    const text = lineAt(position) ?? "";
    return { before: text.slice(0, position.column - 1), after: text.slice(position.column - 1) };
  };
  return ({ positions }) => positions.filter(({ file }) => !isGenerated(file)).map(spotAt);
}

const PAGE = "docs/from-opentofu.md";

const PREFIXES = new Map([
  ["var", "An input is a field, read by its name alone. Fill it with @tag(NAME) and -t NAME=VALUE."],
  ["local", "A local value is a field, read by its name alone."],
  ["module", "A module is a field made from a definition, read by its name alone."],
  ["data", "A data source is read by its address, the name of its field."],
  ["each", "Use the names that the loop gives, as in: for key, value in MAP {(key): ...}"],
  ["count", "Use the name that the loop gives, as in: [for i in list.Range(0, N, 1) {...}]"],
]);

const META_ARGUMENTS = new Map([
  ["count", "Put the loop around the resource: [for i in list.Range(0, N, 1) {...}]"],
  ["for_each", "Put the loop around the resource: {for key, value in MAP {(key): ...}}"],
  ["dynamic", "A block is a list, so write BLOCK: [for item in LIST {...}]."],
  ["provider", "Select the type from that provider's struct, as in $west.#Resource.TYPE."],
]);

/** A node or variable spelt out with all of its schema, unless that is masked. */
const WHOLE_NODE =
  /^(invalid interpolation: cannot use )\{(?:.*\$kind:.*|\.{3})\}( \(type struct\) as type \S+)$/s;

export function advised(problem: Problem, spots: readonly Spot[]): Problem {
  if (WHOLE_NODE.test(problem.message)) {
    const hint = "Name one of its attributes, such as .id, or the .value of an #Env.";
    return { ...problem, message: problem.message.replace(WHOLE_NODE, "$1{...}$2"), hint };
  }
  const [spot] = spots;
  const hint =
    (spot && hintFor(problem, spot)) ?? conversion(problem, spots) ?? selfSelection(problem, spots);
  return hint === undefined ? problem : { ...problem, hint };
}

/** For a directory that has no CUE files, and is one of OpenTofu's. */
export function hclRootAdvised(problem: Problem, directory: string): Problem {
  if (
    !problem.message.startsWith("no CUE files") ||
    !readdirSync(directory).some((name) => name.endsWith(".tf"))
  )
    return problem;
  const hint = `pravo does not read .tf files. "pravo state import-tfstate FILE --generate main.cue" writes CUE from a state; see ${PAGE}.`;
  return { ...problem, hint };
}

export function selfReferenceHint(name: string): string {
  const fix = /^[#_]/.test(name) ? "rename one of them" : `quote the inner label: "${name}"`;
  return `Within the field ${name}, the name ${name} means that field. To read an outer ${name}, ${fix}.`;
}

function hintFor(problem: Problem, spot: Spot): string | undefined {
  const { code, path, message, hint, positions } = problem;
  const [, unresolved] = /^reference "(.*)" not found$/.exec(message) ?? [];
  // What the name is in HCL or in the library says more than a field that is spelt alike.
  if (unresolved !== undefined) return missingImport(unresolved, spot) ?? hint ?? hclName(unresolved, spot);
  if (hint !== undefined) return hint;
  if (code === "syntax") return registryPort(spot) ?? hclSyntax(spot);
  if (message.startsWith("undefined field: ")) return wrongSelection(message, spot);
  if (!positions.some(({ file }) => isGenerated(file))) return undefined;
  if (code === "not-allowed") return META_ARGUMENTS.get(path.slice(path.lastIndexOf(".") + 1));
  if (/mismatched types (?:struct and list|list and struct)/.test(message) && spot.after.startsWith("{"))
    return "The schema has a list here, even if it takes only one block: write [{...}].";
  if (/mismatched types (?:bytes and string|string and bytes)/.test(message) && spot.after.startsWith("'"))
    return "Single quotes make bytes. Write a string in double quotes.";
  return undefined;
}

const MISMATCH = /^conflicting values (.+) and (.+) \(mismatched types (\S+) and (\S+)\)$/s;
const SCALAR = /^(?:string|number|bool)$/;
/** A literal that is all of a field's or an element's value. */
const SOLE_LITERAL = /^(?:"[^"]*"|-?\d[\w.]*|true|false)(?= *(?:[,}\]]|\/\/|$))/;

/** The value is taken from the message, where a secret is masked. */
function conversion({ message, positions }: Problem, spots: readonly Spot[]): string | undefined {
  const [, left = "", right = "", leftKind = "", rightKind = ""] = MISMATCH.exec(message) ?? [];
  const [wanted, value, kind] = SCALAR.test(left) ? [left, right, rightKind] : [right, left, leftKind];
  const isOfSchema = SCALAR.test(wanted) && positions.some(({ file }) => isGenerated(file));
  if (!isOfSchema || /list|struct|bytes/.test(kind) || kind === "null") return undefined;
  const isWritten = spots.length === 1 && SOLE_LITERAL.exec(spots[0]?.after ?? "")?.[0] === value;
  return conversionHint(wanted, isWritten ? value : undefined);
}

/** HCL converts between strings, numbers and bools, and CUE does not. `literal` is the value as it was written. */
export function conversionHint(wanted: string, literal?: string): string {
  const lead = `The schema has a ${wanted} here, and CUE converts nothing`;
  if (wanted === "string")
    return literal ? `${lead}: write "${literal}".` : `${lead}: quote it, or interpolate it as in "\\(x)".`;
  const quoted = wanted === "bool" ? /^"(true|false)"$/ : /^"(-?(?:0|[1-9]\d*)(?:\.\d+)?)"$/;
  const [, bare] = quoted.exec(literal ?? "") ?? [];
  if (bare) return `${lead}: write ${bare}, without quotes.`;
  return `${lead}. strconv.${wanted === "bool" ? "ParseBool" : "Atoi"} makes one of a string.`;
}

/** Only evaluation shows that a field lacks the member which it selects from itself. */
function selfSelection({ code, path, message }: Problem, spots: readonly Spot[]): string | undefined {
  if (code !== "cycle" && !/undefined field|optional field|invalid list index/.test(message))
    return undefined;
  for (const { before, after } of spots) {
    const [, name] = /^([\w$#]+)[.[]/.exec(after) ?? [];
    if (name && path.split(".").includes(name, 1) && !before.includes(`"${name}":`))
      return selfReferenceHint(name);
  }
  return undefined;
}

function missingImport(name: string, { after }: Spot): string | undefined {
  const member = after.slice(name.length);
  if (member.startsWith(".#Provider"))
    return `Import the provider in this file, as with import "pravo.dev/providers/NAMESPACE/${name}", and run "pravo init".`;
  const path = [...builtinPaths, PRAVO_PACKAGE].find((each) => each.split("/").at(-1) === name);
  return path && /^\.[#A-Z]/.test(member) ? `Add import "${path}" to this file.` : undefined;
}

function hclName(name: string, { after }: Spot): string | undefined {
  const rest = after.slice(name.length);
  if (rest.startsWith("("))
    return `CUE's functions are in packages; ${PAGE} gives the one for each of HCL's.`;
  if (!/^\.[a-z]/.test(rest)) return undefined;
  const isTyped = /^[a-z\d]+_\w+$/.test(name) && /^\.\w+[.[]/.test(rest);
  return (
    PREFIXES.get(name) ?? (isTyped ? "An address has no type in it: leave out the first part." : undefined)
  );
}

function registryPort({ after }: Spot): string | undefined {
  const [, host, port] = /^"pravo\.dev\/providers\/([^/":]+):(\d+)\//.exec(after) ?? [];
  return host && `An import path cannot hold a colon. Write the host as ${host}_${port}.`;
}

function hclSyntax({ before, after }: Spot): string | undefined {
  if (/^\s*(?:resource|data|provider|variable|output|module)\s+$/.test(before) && after.startsWith('"'))
    return `This is HCL. In CUE a resource is NAME: $PROVIDER.#Resource.TYPE & {...}; ${PAGE} has the rest.`;
  if (/^\?\s.*\s:\s/.test(after)) return "For c ? a : b, write [if c {a}, b][0].";
  return after.startsWith("{") && /#[\w.]+\s*$/.test(before) ? "Put & between the two." : undefined;
}

function wrongSelection(message: string, { after }: Spot): string | undefined {
  const name = message.slice("undefined field: ".length);
  const [, holder, member] = /^([\w$]+)\.([#\w]+)/.exec(after) ?? [];
  if (holder === undefined || member !== name) return undefined;
  if (/^#(?:Resource|Data|Ephemeral|Function)$/.test(name) && !holder.startsWith("$"))
    return `Select it from a provider's struct, not its package: $${holder}: ${holder}.#Provider, then $${holder}.${name}.`;
  const isType = holder.startsWith("$") && /^[a-z\d]+_\w+\s*&/.test(after.slice(holder.length + 1));
  return isType ? `Write ${holder}.#Resource.${name}, or #Data for a data source.` : undefined;
}
