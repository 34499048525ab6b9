// Which providers a root needs, as far as its text tells.
import { resolve } from "node:path";
import { collecting, CueError } from "../cue/error.ts";
import { disk } from "../cue/load/file-system.ts";
import { parseRoot } from "../cue/load/load.ts";
import { findModule, isBuiltin, locate } from "../cue/load/module.ts";
import { Reader } from "../cue/load/reader.ts";
import { ancestors, filesOfPackage, parseAll } from "../cue/load/select.ts";
import type { Declaration, Expression, File } from "../cue/syntax/ast.ts";
import { PravoError } from "../model/diagnostic.ts";
import { remembered } from "../model/memo.ts";
import {
  partsOf,
  shortSource,
  type ProviderRequirement,
  type ProviderSource,
} from "../model/provider-source.ts";
import { byText } from "../model/text.ts";
import { PRAVO_PACKAGE, sourceOfImport } from "./generate/names.ts";
import { loadFailure } from "./mistakes.ts";
import { rootFiles } from "./root-files.ts";

export interface Requirement extends ProviderRequirement {
  /** The provider's type, qualified where two sources share one. */
  readonly localName: string;
  readonly importPaths: readonly string[];
}

/** One provider struct's `$version` or `$path`. */
export interface Demand {
  readonly source: ProviderSource;
  readonly field: "$version" | "$path";
  readonly value: string;
  /** The path of the struct. */
  readonly place: string;
}

/** From imports and literal `$` fields alone, so it works before any package is generated. */
export async function discoverRequirements(directory: string): Promise<readonly Requirement[]> {
  const root = resolve(directory);
  try {
    const packages = withImported(parseRoot(root, { select: rootFiles() }), root);
    return requirementsOf(packages.flat(), packages.flatMap(literalDemands), root);
  } catch (error) {
    throw error instanceof CueError ? loadFailure(error.problems, { directory: root }) : error;
  }
}

/** The files of the root and of each of the user's packages. One that cannot be found is left for loading to report. */
function withImported(own: File[], root: string): File[][] {
  const reader = new Reader(disk, root);
  const module = findModule(reader, root);
  const packages = [own];
  const seen = new Set<string>();
  for (const files of packages) {
    for (const spec of files.flatMap(({ imports }) => imports)) {
      const key = `${spec.path}:${spec.packageName}`;
      const generated = spec.path === PRAVO_PACKAGE || sourceOfImport(spec.path) !== undefined;
      if (!module || generated || isBuiltin(spec) || seen.has(key)) continue;
      seen.add(key);
      const { directories = [], inModule } = collecting([], () => locate(reader, module, spec)) ?? {};
      const all = directories.flatMap((each) => [...(inModule ? ancestors(reader, each) : []), each]);
      packages.push(parseAll(filesOfPackage(reader, all, spec.packageName, undefined)));
    }
  }
  return packages;
}

/** Every imported provider, by local name, with what its structs demand of it. */
export function requirementsOf(
  files: readonly File[],
  demands: readonly Demand[],
  root: string,
): Requirement[] {
  const imported = new Map<ProviderSource, Set<string>>();
  for (const { path } of files.flatMap((file) => file.imports)) {
    const source = sourceOfImport(path);
    if (source) remembered(imported, source, () => new Set<string>()).add(path);
  }
  return [...imported]
    .map(([source, importPaths]) => {
      const own = demands.filter((demand) => demand.source === source);
      const constraints = agreed(own, "$version", (value) => value.replaceAll(" ", ""));
      const path = agreed(own, "$path", (value) => resolve(root, value));
      return {
        source,
        localName: localNameOf(source, [...imported.keys()]),
        importPaths: [...importPaths].sort(),
        ...(constraints === undefined ? {} : { constraints }),
        ...(path === undefined ? {} : { path: resolve(root, path) }),
      };
    })
    .sort((a, b) => byText(a.localName, b.localName));
}

export function localNameOf(source: ProviderSource, all: readonly ProviderSource[]): string {
  const { host, namespace, type } = partsOf(source);
  const rivals = all.filter((other) => other !== source && partsOf(other).type === type);
  if (rivals.length === 0) return type;
  const qualified = `${namespace}_${type}`;
  return rivals.some((other) => partsOf(other).namespace === namespace) ? `${host}_${qualified}` : qualified;
}

function agreed(
  demands: readonly Demand[],
  field: Demand["field"],
  meaning: (value: string) => string,
): string | undefined {
  const [first, ...rest] = demands.filter((demand) => demand.field === field && demand.value.trim() !== "");
  const other = first && rest.find(({ value }) => meaning(value) !== meaning(first.value));
  if (!first || !other) return first?.value;
  const what = field === "$version" ? "version constraints" : "paths";
  const sides = [first, other].map(({ value, place }) => `${JSON.stringify(value)} (${place})`);
  throw new PravoError(
    "specification",
    `provider ${shortSource(first.source)} has conflicting ${what}: ${sides.join(" and ")}`,
    {
      hint: `A root runs one version of a provider. Give its structs the same ${field}, or give it to one only.`,
    },
  );
}

/**
 * The `$version` and `$path` literals of one package's structs that always exist: those written at a fixed path
 * that is also unified with a provider package's `#Provider`.
 */
export function literalDemands(files: readonly File[]): Demand[] {
  const sources = new Map<string, ProviderSource>();
  const found: (Omit<Demand, "source"> & { readonly key: string })[] = [];
  for (const file of files) {
    const inspect = (expression: Expression, path: readonly string[]): void => {
      if (expression.kind === "parenthesized") inspect(expression.value, path);
      else if (expression.kind === "struct") declare(expression.declarations, path);
      else if (expression.kind === "selection") {
        const source = providerSelected(expression, file);
        if (source) sources.set(JSON.stringify(path), source);
      } else if (expression.kind === "binary" && expression.operator === "&") {
        for (const operand of operandsOf(expression)) inspect(operand, path);
      }
    };
    const declare = (declarations: readonly Declaration[], path: readonly string[]): void => {
      for (const declaration of declarations) {
        if (declaration.kind === "embedding") inspect(declaration.value, path);
        if (declaration.kind !== "field" || declaration.presence !== "regular") continue;
        const { label, value } = declaration;
        const name =
          label.kind === "identifier" ? label.name : label.kind === "string" ? label.value : undefined;
        if (name === undefined || (label.kind === "identifier" && /^[#_]/.test(name))) continue;
        if (name !== "$version" && name !== "$path") inspect(value, [...path, name]);
        else if (value.kind === "string") {
          found.push({ key: JSON.stringify(path), field: name, value: value.value, place: path.join(".") });
        }
      }
    };
    if (/#Provider|\$version|\$path/.test(file.source.text)) declare(file.declarations, []);
  }
  return found.flatMap(({ key, ...demand }) => {
    const source = sources.get(key);
    return source ? [{ source, ...demand }] : [];
  });
}

/** Without recursion, since a chain of `&` is as deep as it is long. */
function operandsOf(expression: Expression): Expression[] {
  const operands: Expression[] = [];
  let rest = expression;
  for (; rest.kind === "binary" && rest.operator === "&"; rest = rest.left) operands.push(rest.right);
  return [...operands, rest].reverse();
}

function providerSelected(
  { target, selector }: Expression & { readonly kind: "selection" },
  file: File,
): ProviderSource | undefined {
  if (target.kind !== "identifier" || selector.kind !== "identifier" || selector.name !== "#Provider") {
    return undefined;
  }
  const spec = file.imports.find(({ name }) => name === target.name);
  return spec && sourceOfImport(spec.path);
}
