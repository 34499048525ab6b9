// Tells from the text alone whether a value that cannot be evaluated yet might declare a node. It errs
// towards yes: a wrong yes costs a round of planning, and a wrong no could cost a resource.
import type { Expression, Field, File } from "../../cue/syntax/ast.ts";
import { walk, type Node } from "../../cue/syntax/walk.ts";
import { remembered } from "../../model/memo.ts";
import { isGenerated } from "../generate/names.ts";
import { KIND_FIELD, MEMBERS } from "../kinds.ts";

const DECLARING: ReadonlySet<string> = new Set([
  ...Object.values(MEMBERS).map(({ member }) => member),
  ..."#Provider #Value #Output #Digest #RemoteOutputs".split(" "),
]);

interface Names {
  /** What each name is bound to anywhere, whatever its scope. */
  readonly bindings: ReadonlyMap<string, readonly Expression[]>;
  /** Lets and loop variables, which stand for their expressions. */
  readonly locals: ReadonlyMap<string, readonly Expression[]>;
  /** The names under which the user's own packages are imported. */
  readonly packages: ReadonlySet<string>;
}

export class Growth {
  readonly #files: readonly File[];
  #names: Names | undefined;
  readonly #verdicts = new Map<Node, boolean>();

  constructor(files: readonly File[]) {
    this.#files = files.filter(({ source }) => !isGenerated(source.name));
  }

  mayDeclare(nodes: readonly Node[]): boolean {
    return nodes.some((node) => remembered(this.#verdicts, node, () => this.#search(node)));
  }

  /** Whether a member that something adds to these structs or lists might become a node by a pattern of theirs. */
  constrainsToNodes(conjuncts: readonly Node[]): boolean {
    return conjuncts.some((conjunct) => {
      if (conjunct.kind !== "struct") return conjunct.kind !== "comprehension" && this.mayDeclare([conjunct]);
      const patterns = conjunct.declarations.filter(
        (each) => each.kind === "field" && each.label.kind === "pattern",
      );
      return this.mayDeclare(patterns);
    });
  }

  #search(start: Node): boolean {
    const reached = new Set([start]);
    for (const node of reached) {
      const parts = this.#partsOf(node);
      if (parts === "declares") return true;
      for (const part of parts) reached.add(part);
    }
    return false;
  }

  /** The expressions whose structs could end up in this one's value. */
  #partsOf(node: Node): readonly Node[] | "declares" {
    switch (node.kind) {
      case "struct":
        return node.declarations;
      case "list":
        return node.rest?.type ? [...node.elements, node.rest.type] : node.elements;
      case "field":
        if (labelOf(node) === KIND_FIELD) return "declares";
        return node.label.kind === "identifier" && isTemplate(node.label.name) ? [] : [node.value];
      case "embedding":
      case "parenthesized":
        return [node.value];
      case "comprehension":
        return [node.body];
      case "binary":
        return node.operator === "&" || node.operator === "|" ? [node.left, node.right] : [];
      case "unary":
        return node.operator === "*" ? [node.operand] : [];
      case "call":
        return node.arguments;
      case "identifier":
      case "selection":
      case "index":
      case "slice":
        return this.#referredTo(node);
      default:
        return [];
    }
  }

  /** A reference to a regular field gives only aliases. One into a template gives a copy, which may declare. */
  #referredTo(reference: Expression): readonly Node[] | "declares" {
    const steps: string[] = [];
    let base = reference;
    for (; base.kind === "selection" || base.kind === "index" || base.kind === "slice"; base = base.target) {
      if (base.kind !== "selection") continue;
      steps.unshift(base.selector.kind === "string" ? base.selector.value : base.selector.name);
    }
    if (steps.some((step) => DECLARING.has(step))) return "declares";
    const { bindings, locals, packages } = (this.#names ??= namesIn(this.#files));
    const names = base.kind === "identifier" ? [base.name, ...steps] : steps;
    const parts: Node[] = base.kind === "identifier" ? [...(locals.get(base.name) ?? [])] : [base];
    const imported = base.kind === "identifier" && packages.has(base.name);
    const templates = imported ? steps : names.filter(isTemplate);
    if (imported && !steps.every((step) => bindings.has(step))) return "declares";
    return [...parts, ...templates.flatMap((name) => bindings.get(name) ?? [])];
  }
}

/** The label of a field, unless it is computed or a pattern. */
export function labelOf({ label }: Field): string | undefined {
  if (label.kind === "identifier") return label.name;
  return label.kind === "string" ? label.value : undefined;
}

function isTemplate(name: string): boolean {
  return name.startsWith("#") || (name.startsWith("_") && name !== "_");
}

function namesIn(files: readonly File[]): Names {
  const bindings = new Map<string, Expression[]>();
  const locals = new Map<string, Expression[]>();
  const bind = (names: typeof bindings, name: string | undefined, value: Expression): void => {
    if (name !== undefined) remembered(names, name, () => []).push(value);
  };
  for (const { declarations } of files) {
    walk(declarations, undefined, (node) => {
      if (node.kind === "let" || node.kind === "for") bind(locals, node.name.name, node.value);
      if (node.kind !== "field") return;
      const label = labelOf(node);
      bind(bindings, label, node.value);
      if (label !== undefined && isTemplate(label)) bind(locals, node.alias?.name, node.value);
    });
  }
  const own = files
    .flatMap(({ imports }) => imports)
    .filter(({ path }) => /^(?!pravo\.dev\/)[^/]*\./.test(path));
  return { bindings, locals, packages: new Set(own.map(({ name }) => name)) };
}
