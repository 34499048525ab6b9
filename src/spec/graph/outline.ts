// What a root's text binds each name to, whatever its scope: for questions about what cannot be evaluated yet.
import type { Expression, Field, File } from "../../cue/syntax/ast.ts";
import { walk } from "../../cue/syntax/walk.ts";
import { remembered } from "../../model/memo.ts";
import { writtenFiles } from "../generate/names.ts";

export interface Outline {
  /** The values of fields, by label and by alias. */
  readonly fields: ReadonlyMap<string, readonly Expression[]>;
  /** Lets, loop variables and the aliases of templates, which stand for their expressions. */
  readonly locals: ReadonlyMap<string, readonly Expression[]>;
  /** The names under which the user's own packages are imported. */
  readonly packages: ReadonlySet<string>;
}

const outlines = new WeakMap<readonly File[], Outline>();

export function outlineOf(files: readonly File[]): Outline {
  return remembered(outlines, files, () => draw(writtenFiles(files)));
}

function draw(files: readonly File[]): Outline {
  const fields = new Map<string, Expression[]>();
  const locals = new Map<string, Expression[]>();
  const bind = (names: Map<string, Expression[]>, name: string | undefined, entry: Expression): void => {
    if (name !== undefined) remembered(names, name, () => []).push(entry);
  };
  for (const { declarations } of files) {
    walk(declarations, undefined, (node) => {
      if (node.kind === "let" || node.kind === "for") bind(locals, node.name.name, node.value);
      if (node.kind === "for") bind(locals, node.key?.name, node.value);
      if (node.kind !== "field") return;
      const label = labelOf(node);
      for (const name of [label, node.alias?.name, node.valueAlias?.name]) bind(fields, name, node.value);
      if (label !== undefined && isTemplate(label)) bind(locals, node.alias?.name, node.value);
    });
  }
  const own = files
    .flatMap(({ imports }) => imports)
    .filter(({ path }) => /^(?!pravo\.dev\/)[^/]*\./.test(path));
  return { fields, locals, packages: new Set(own.map(({ name }) => name)) };
}

/** The label of a field, unless it is computed or a pattern. */
export function labelOf({ label }: Field): string | undefined {
  if (label.kind === "identifier") return label.name;
  return label.kind === "string" ? label.value : undefined;
}

/** Whether it names a definition or a hidden field. */
export function isTemplate(name: string): boolean {
  return name.startsWith("#") || (name.startsWith("_") && name !== "_");
}
