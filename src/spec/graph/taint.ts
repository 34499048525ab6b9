// Which tags and variables could reach a secret field, told from the text and erring towards too many. Sources are
// recorded before a deferred part of a root is evaluated, and an error may come before the field is reached.
import type { Declaration, Field } from "../../cue/syntax/ast.ts";
import { textOf } from "../../cue/syntax/source.ts";
import { childrenOf, walk, type Node } from "../../cue/syntax/walk.ts";
import { remembered } from "../../model/memo.ts";
import { isGenerated, writtenFiles } from "../generate/names.ts";
import type { Growth } from "./growth.ts";
import { labelOf, outlineOf, tagsOf } from "./outline.ts";

export interface Inputs {
  /** Of the fields that may be read, among which are those of variables. */
  readonly labels: ReadonlySet<string>;
  readonly tags: readonly string[];
}

/** The fields within reach of these expressions that set a secret attribute of a type within their reach. */
export function secretFields(start: readonly Node[], { files }: Growth): Node[] {
  const { nodes, names } = reach(start, files, () => true);
  const secret = new Set(["access_key", "secret_key"]);
  const definitions = files
    .filter(({ source }) => isGenerated(source.name))
    .flatMap((file) => fieldsIn(file));
  for (const field of definitions
    .filter((each) => labelOf(each) === "#Provider")
    .flatMap(({ value }) => fieldsIn(value))) {
    // Only the types that are named are parsed.
    const used = labelOf(field)?.startsWith("#")
      ? fieldsIn(field.value).filter((type) => names.has(labelOf(type) ?? ""))
      : [field];
    walk(used, undefined, (node) => {
      if (node.kind === "field" && node.attributes.some(({ body }) => /sensitive|write_only/.test(body))) {
        secret.add(labelOf(node) ?? "");
      }
    });
  }
  return [...nodes].flatMap((node) => {
    if (node.kind === "field") return secret.has(labelOf(node) ?? "") ? node : [];
    const fields = fieldsIn(node);
    const isSensitiveOutput = fields.some((each) => labelOf(each) === "sensitive");
    return isSensitiveOutput ? fields.filter((each) => labelOf(each) === "value") : [];
  });
}

/** What these values could be read from. */
export function inputsOf(start: readonly Node[], growth: Growth): Inputs {
  if (start.length === 0) return { labels: new Set(), tags: [] };
  const { files } = growth;
  // What is read from a node is its provider's value, which is recorded on its own terms.
  const follows = (value: Node): boolean => !growth.mayDeclare([value]);
  // A pattern or computed label at the top may add to any field, and no name leads to the root.
  const unnamed = writtenFiles(files).flatMap(({ declarations }) =>
    unguarded(declarations).filter(isUnnamed),
  );
  const beside = unnamedBeside(files, follows);
  const { nodes, names } = reach([...start, ...unnamed.filter(follows)], files, follows, beside);
  const { tags } = outlineOf(files);
  const own = [...nodes].flatMap((node) => (node.kind === "field" ? tagsOf(node) : []));
  return { labels: names, tags: [...own, ...[...names].flatMap((name) => tags.get(name) ?? [])] };
}

/** `beside` is used up. It is needed only where `follows` leaves groups out. */
function reach(
  start: readonly Node[],
  files: Growth["files"],
  follows: (value: Node) => boolean,
  beside = new Map<string, Node[][]>(),
): { readonly nodes: ReadonlySet<Node>; readonly names: ReadonlySet<string> } {
  const nodes = new Set(start);
  const names = new Set<string>();
  const indexed = new Set<Node>();
  const take = (parts: readonly Node[]): void => parts.filter(follows).forEach((part) => nodes.add(part));
  for (const node of nodes) {
    for (const child of node.kind === "field" && labelOf(node) !== undefined
      ? [node.value]
      : childrenOf(node))
      nodes.add(child);
    const name = nameIn(node);
    if (node.kind === "index" && name === undefined) take(pickable(node.target, files, indexed));
    if (node.kind === "identifier") {
      beside.get(node.name)?.forEach(take);
      beside.delete(node.name);
    }
    if (name === undefined || names.has(name) || readsVariable(node, files)) continue;
    names.add(name);
    // No name leads to the unnamed members of a group, so they are taken with the group.
    for (const value of valuesOf(name, files))
      take(follows(value) ? [value] : membersOf(value).filter(isUnnamed));
  }
  return { nodes, names };
}

function valuesOf(name: string, files: Growth["files"]): Node[] {
  const { fields, locals } = outlineOf(files);
  return [...(fields.get(name) ?? []), ...(locals.get(name) ?? [])];
}

/** What a computed index may pick: any member of what its target stands for, unless that has been `seen`. */
function pickable(target: Node, files: Growth["files"], seen: Set<Node>): Node[] {
  const holders = new Set([target]);
  for (const holder of holders) {
    seen.add(holder);
    if (holder.kind === "struct" || holder.kind === "list") continue;
    const name = nameIn(holder);
    const meanings = name === undefined ? childrenOf(holder) : valuesOf(name, files);
    for (const meaning of meanings) if (!seen.has(meaning)) holders.add(meaning);
  }
  return [...holders].flatMap(membersOf);
}

/** The unnamed members of each group, by the labels beside them, which can be read without naming the group. */
function unnamedBeside(files: Growth["files"], follows: (value: Node) => boolean): Map<string, Node[][]> {
  const beside = new Map<string, Node[][]>();
  for (const values of outlineOf(files).fields.values()) {
    const members = values.flatMap(membersOf);
    const unnamed = members.filter(isUnnamed);
    if (unnamed.length === 0 || values.every(follows)) continue;
    for (const member of members) {
      const label = member.kind === "field" ? labelOf(member) : undefined;
      if (label !== undefined) remembered(beside, label, () => []).push(unnamed);
    }
  }
  return beside;
}

function membersOf(node: Node): Node[] {
  if (node.kind === "struct") return unguarded(node.declarations);
  return node.kind === "list" ? unguarded(node.elements) : [];
}

/** Fields, embeddings and elements, without the clauses that they stand under. */
function unguarded(parts: readonly Node[]): Node[] {
  return parts
    .filter(({ kind }) => kind !== "let")
    .flatMap((part) => (part.kind === "comprehension" ? membersOf(part.body) : part));
}

function isUnnamed(member: Node): boolean {
  return member.kind !== "field" || labelOf(member) === undefined;
}

/** The `value` of an `#Env` is pravo's. Following that label would lead into every output of the root. */
function readsVariable(node: Node, files: Growth["files"]): boolean {
  const holder = node.kind === "selection" && nameIn(node) === "value" ? nameIn(node.target) : undefined;
  const { fields, locals } = outlineOf(files);
  if (holder === undefined || locals.has(holder)) return false;
  return fields.get(holder)?.every(isVariable) ?? false;
}

function isVariable(value: Node): boolean {
  if (value.kind !== "binary" || value.operator !== "&") return false;
  return /^pravo\.#(?:Secret)?Env$/.test(textOf(value.left));
}

function fieldsIn(holder: Node | { readonly declarations: readonly Declaration[] }): Field[] {
  return "declarations" in holder ? holder.declarations.filter((each) => each.kind === "field") : [];
}

function nameIn(node: Node): string | undefined {
  if (node.kind === "identifier") return node.name;
  if (node.kind === "index") return node.index.kind === "string" ? node.index.value : undefined;
  if (node.kind !== "selection") return undefined;
  return node.selector.kind === "string" ? node.selector.value : node.selector.name;
}
