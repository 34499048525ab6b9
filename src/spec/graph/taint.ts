// Sources are recorded before a deferred part of a root is evaluated. This tells from the text which tags and
// variables could reach a secret field there, erring towards too many.
import type { Field, File } from "../../cue/syntax/ast.ts";
import { childrenOf, type Node } from "../../cue/syntax/walk.ts";
import type { ProviderSchema } from "../../model/schema.ts";
import { secretNamesOf } from "../configure/blocks.ts";
import type { Growth } from "./growth.ts";
import { labelOf, outlineOf } from "./outline.ts";

export class Taint {
  readonly #files: readonly File[];
  readonly #growth: Growth;

  constructor(files: readonly File[], growth: Growth) {
    this.#files = files;
    this.#growth = growth;
  }

  /** The fields that these expressions could give to a secret attribute of a type that they name. */
  secretFields(start: readonly Node[], schemas: readonly ProviderSchema[]): Field[] {
    const { nodes, names } = this.#reach(start, () => true);
    const blocks = schemas.flatMap(({ configuration, resources, dataSources, ephemerals }) => [
      configuration,
      ...[...names].flatMap((name) =>
        [resources, dataSources, ephemerals].flatMap((each) => each.get(name)?.block ?? []),
      ),
    ]);
    const secret = new Set(blocks.flatMap((block) => [...secretNamesOf(block)]));
    return [...nodes].filter(
      (node): node is Field => node.kind === "field" && secret.has(labelOf(node) ?? ""),
    );
  }

  /** The labels that these values could be read from, and the tags that fill those. */
  inputsOf(start: readonly Node[]): {
    readonly labels: ReadonlySet<string>;
    readonly tags: readonly string[];
  } {
    // What is read from a node is its provider's value, which is recorded on its own terms.
    const { names } = this.#reach(start, (value) => !this.#growth.mayDeclare([value]));
    const { tags } = outlineOf(this.#files);
    return { labels: names, tags: [...names].flatMap((name) => tags.get(name) ?? []) };
  }

  #reach(
    start: readonly Node[],
    follows: (value: Node) => boolean,
  ): { nodes: Set<Node>; names: Set<string> } {
    const { fields, locals } = outlineOf(this.#files);
    const nodes = new Set(start);
    const names = new Set<string>();
    for (const node of nodes) {
      for (const child of node.kind === "field" ? [node.value] : childrenOf(node)) nodes.add(child);
      const name = nameIn(node);
      if (name === undefined || names.has(name)) continue;
      names.add(name);
      for (const value of [...(fields.get(name) ?? []), ...(locals.get(name) ?? [])]) {
        if (follows(value)) nodes.add(value);
      }
    }
    return { nodes, names };
  }
}

function nameIn(node: Node): string | undefined {
  if (node.kind === "identifier") return node.name;
  if (node.kind !== "selection") return undefined;
  return node.selector.kind === "string" ? node.selector.value : node.selector.name;
}
