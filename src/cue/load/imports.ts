import { problemAt } from "../error.ts";
import type { Problem } from "../host.ts";
import type { Declaration, File, Identifier, Import } from "../syntax/ast.ts";
import { type Node, walk } from "../syntax/walk.ts";

/** The imports of a file whose names clash or are never used. */
export function checkImportNames(file: File): Problem[] {
  if (file.imports.length === 0) return [];
  const problems: Problem[] = [];
  const declared = new Map<string, Import | Identifier>();
  const imported = new Set(file.imports.map(({ name }) => name));
  for (const declaration of file.declarations) {
    for (const name of namesDeclaredBy(declaration))
      if (imported.has(name.name)) declared.set(name.name, name);
  }
  const used = freeNames(file, imported);
  for (const spec of file.imports) {
    const other = declared.get(spec.name);
    declared.set(spec.name, spec);
    if (other !== undefined) {
      const hint = `Import it under another name: import ${spec.name}_ "${spec.literal.value}".`;
      problems.push(
        problemAt("load", `${spec.name} redeclared as imported package name`, [spec, other], hint),
      );
    } else if (!used.has(spec.name)) {
      const alias = spec.alias === undefined ? "" : ` as ${spec.name}`;
      problems.push(problemAt("load", `imported and not used: "${spec.literal.value}"${alias}`, [spec]));
    }
  }
  return problems;
}

function namesDeclaredBy(declaration: Declaration): Identifier[] {
  if (declaration.kind === "let") return [declaration.name];
  if (declaration.kind !== "field") return [];
  const { alias, label } = declaration;
  return [alias, label.kind === "identifier" ? label : undefined].filter((name) => name !== undefined);
}

/** Those of `names` that are referred to where no inner declaration hides them. */
function freeNames(file: File, names: ReadonlySet<string>): Set<string> {
  const used = new Set<string>();
  /** A clause or alias binds its name for some of its siblings only, so that is noted by node. */
  const bound = new Map<Node, readonly (Identifier | undefined)[]>();
  const without = (visible: ReadonlySet<string>, hiding: readonly (Identifier | undefined)[] = []) =>
    hiding.some((name) => name !== undefined && visible.has(name.name))
      ? new Set([...visible].filter((name) => !hiding.some((other) => other?.name === name)))
      : visible;

  const visit = (node: Node, outer: ReadonlySet<string>): ReadonlySet<string> => {
    const visible = without(outer, bound.get(node));
    if (node.kind === "identifier" && visible.has(node.name)) used.add(node.name);
    if (node.kind === "struct") return without(visible, node.declarations.flatMap(namesDeclaredBy));
    if (node.kind === "field") {
      const patternAlias = node.label.kind === "pattern" ? node.label.alias : undefined;
      if (patternAlias ?? node.valueAlias) bound.set(node.value, [patternAlias, node.valueAlias]);
    }
    if (node.kind === "comprehension") {
      let sofar: readonly (Identifier | undefined)[] = [];
      for (const clause of node.clauses) {
        bound.set(clause, sofar);
        if (clause.kind !== "if")
          sofar = [...sofar, clause.name, clause.kind === "for" ? clause.key : undefined];
      }
      bound.set(node.body, sofar);
    }
    return visible;
  };
  // Most imports are used early on, which spares going through the rest of a large file.
  for (const declaration of file.declarations) if (used.size < names.size) walk([declaration], names, visit);
  return used;
}
