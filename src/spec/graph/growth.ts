// Tells from the text alone whether a value that cannot be evaluated yet might declare a node. It errs
// towards yes: a wrong yes costs a round of planning, and a wrong no could cost a resource.
import type { Expression, File } from "../../cue/syntax/ast.ts";
import type { Node } from "../../cue/syntax/walk.ts";
import { remembered } from "../../model/memo.ts";
import { KIND_FIELD, MEMBERS } from "../kinds.ts";
import { isTemplate, labelOf, outlineOf } from "./outline.ts";

const DECLARING: ReadonlySet<string> = new Set([
  ...Object.values(MEMBERS).map(({ member }) => member),
  ..."#Provider #Value #Output #Digest #RemoteOutputs".split(" "),
]);

export class Growth {
  readonly files: readonly File[];
  readonly #verdicts = new Map<Node, boolean>();

  constructor(files: readonly File[]) {
    this.files = files;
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

  /** How the former addresses that these values may give with `$from` begin. An empty text stands for any. */
  formerNames(nodes: readonly Node[]): string[] {
    const names = new Set<string>();
    const reached = new Set(nodes);
    for (const node of reached) {
      if (node.kind === "field" && labelOf(node) === "$from") {
        if (node.presence === "regular") for (const name of leadingNames(node.value)) names.add(name);
        continue;
      }
      const parts = this.#partsOf(node);
      if (parts !== "declares") for (const part of parts) reached.add(part);
    }
    return [...names];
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
    const { fields, locals, packages } = outlineOf(this.files);
    const names = base.kind === "identifier" ? [base.name, ...steps] : steps;
    const parts: Node[] = base.kind === "identifier" ? [...(locals.get(base.name) ?? [])] : [base];
    const imported = base.kind === "identifier" && packages.has(base.name);
    const templates = imported ? steps : names.filter(isTemplate);
    if (imported && !steps.every((step) => fields.has(step))) return "declares";
    return [...parts, ...templates.flatMap((name) => fields.get(name) ?? [])];
  }
}

/** No more than the first label, as the rest of an address can be spelt in several ways. */
function leadingNames(from: Expression): string[] {
  if (from.kind === "list")
    return from.elements.flatMap((each) => (each.kind === "comprehension" ? "" : leadingNames(each)));
  const start = from.kind === "interpolation" ? from.parts[0] : from;
  return [start?.kind === "string" ? start.value.replace(/\W.*/s, "") : ""];
}
