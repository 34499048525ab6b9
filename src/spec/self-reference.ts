// Finds `tags: tags & {...}` below another `tags`. CUE reads the name as the field itself, and the outer value is lost.
import { problemAt } from "../cue/error.ts";
import type { Problem } from "../cue/host.ts";
import type { Field, File } from "../cue/syntax/ast.ts";
import { walk, type Node } from "../cue/syntax/walk.ts";
import { selfReferenceHint } from "./advice.ts";
import { loadFailure } from "./mistakes.ts";
import { packagesOf, type LoadedProgram } from "./program.ts";
import { scopedChildren, walkPackage, type Scope, type Scoped } from "./scopes.ts";

/** Labels from a field down. Undefined stands for one that the text does not give. */
type Labels = readonly (string | undefined)[];

interface Use extends Scoped {
  /** The member of the field whose value is made from this node. */
  readonly target: Labels;
  /** What is selected from this node. */
  readonly selected: Labels;
}

const LITERALS = new Set<Node["kind"]>(["string", "int", "float", "bool"]);

export function refuseSelfReferences({ program, origin }: LoadedProgram): void {
  const problems = packagesOf(program).flatMap(selfReferencesIn);
  if (problems.length > 0) throw loadFailure(problems, origin);
}

function selfReferencesIn(files: readonly File[]): Problem[] {
  const problems: Problem[] = [];
  walkPackage(files, (node, scope) => {
    if (node.kind !== "field" || node.label.kind !== "identifier" || LITERALS.has(node.value.kind))
      return true;
    const { name } = node.label;
    const reference = hidesAnother(name, scope) ? selfReference(node, name, scope) : undefined;
    if (reference) {
      const message = `${name} refers to the field that it stands in, not to the outer ${name}`;
      problems.push(problemAt("cycle", message, [reference], selfReferenceHint(name)));
    }
    return true;
  });
  return problems;
}

/** A field of that name in the struct that this one is embedded in is the same field. */
function hidesAnother(name: string, scope: Scope): boolean {
  for (let at = scope.outer; at; at = at.outer) {
    if (at.beginsValue) return at.find(name) !== undefined;
    if (at.bindersOf(name).some(({ kind }) => kind !== "field")) return true;
  }
  return false;
}

/** A reference by which the field, or a member of it, needs its own whole value. */
function selfReference(field: Field, name: string, home: Scope): Node | undefined {
  const followed = new Set<Node>();
  const uses = scopedChildren({ node: field, scope: home }).map((child): Use => ({
    target: [],
    selected: [],
    ...child,
  }));
  for (const use of uses) {
    const { node, scope, target, selected } = use;
    if (node.kind !== "identifier") {
      if (!isUsedOnDemand(node, name)) for (const each of usesWithin(use)) uses.push(each);
      continue;
    }
    const level = scope.find(node.name);
    if (level === home && node.name === name) {
      const isOwnValue = selected.every((label, index) => label !== undefined && label === target[index]);
      if (isOwnValue || (home.bindersOf(name).length === 1 && !mayDeclare(field, selected[0]))) return node;
      continue;
    }
    // A let, or a hidden field beside the field, is a common attempt to reach the outer one.
    for (const binder of level?.bindersOf(node.name) ?? []) {
      const isHidden = binder.kind === "field" && level === home && node.name.startsWith("_");
      if (!level || !(binder.kind === "let" || isHidden) || followed.has(binder)) continue;
      const isOtherName = binder.value.kind === "identifier" && binder.value.name === name;
      if (!isOtherName && selected.length > 0) continue;
      if (!isOtherName) followed.add(binder);
      uses.push({ node: binder.value, scope: level, target, selected });
    }
  }
  return undefined;
}

/** Lets, constraints and the members of a definition may name what they are in without needing its value. */
function isUsedOnDemand(node: Node, within: string): boolean {
  if (node.kind === "let" || node.kind === "ellipsis") return true;
  if (node.kind === "field" && (node.presence === "optional" || node.label.kind === "pattern")) return true;
  return (node.kind === "field" || node.kind === "list") && /^_?#/.test(within);
}

/** The parts of these nodes make the same value as the node does. */
const TRANSPARENT = new Set<Node["kind"]>(["struct", "embedding", "comprehension", "binary", "unary"]);

function usesWithin(use: Use): Use[] {
  const { node, target, selected } = use;
  return scopedChildren(use).map((child) => {
    if (node.kind === "parenthesized") return { target, selected, ...child };
    if ((node.kind === "selection" || node.kind === "index") && child.node === node.target) {
      const label = node.kind === "selection" ? labelOf(node.selector) : literalOf(node.index);
      return { target, selected: [label, ...selected], ...child };
    }
    if (TRANSPARENT.has(node.kind) && selected.length === 0) return { target, selected, ...child };
    const label = node.kind === "field" && child.node === node.value ? labelOf(node.label) : undefined;
    return { target: [...target, label], selected: [], ...child };
  });
}

function labelOf(node: Node): string | undefined {
  return node.kind === "identifier" ? node.name : literalOf(node);
}

function literalOf(node: Node): string | undefined {
  return node.kind === "string" ? node.value : undefined;
}

/** `password: password.result` declares no member. A list has none that has a name. */
function mayDeclare({ value }: Field, label: string | undefined): boolean {
  let declares = false;
  walk([value], undefined, ({ kind }) => {
    declares ||= kind === "struct" || (kind === "list" && label === undefined);
  });
  return declares;
}
