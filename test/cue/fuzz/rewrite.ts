/** Changes to a program's text that go by its syntax. */
import { collecting } from "../../../src/cue/error.ts";
import { parseFile } from "../../../src/cue/syntax/parser.ts";
import { SourceFile, type Span, textOf } from "../../../src/cue/syntax/source.ts";
import { childrenOf, type Node, walk } from "../../../src/cue/syntax/walk.ts";

export const declarationsOf = (text: string) => parseFile(new SourceFile("in.cue", text)).declarations;

/** `change` is given each node with the new text of its children, and may give new text for it. */
export function rewrite(node: Node, change: (node: Node, children: string[]) => string | undefined): string {
  const children = childrenOf(node);
  const texts = children.map((child) => rewrite(child, change));
  const between = (from: Span | undefined, to: Span | undefined) =>
    node.source.text.slice(from?.end ?? node.start, to?.start ?? node.end);
  const kept = texts.map((text, index) => between(children[index - 1], children[index]) + text).join("");
  return change(node, texts) ?? kept + between(children.at(-1), undefined);
}

/** Programs that are one step simpler: a declaration or element gone, or a node replaced by one inside it. */
function simplifications(text: string): string[] {
  const found: string[] = [];
  const replace = (span: Span, by: string) =>
    found.push(text.slice(0, span.start) + by + text.slice(span.end));
  walk<Node[]>(declarationsOf(text), [], (node, ancestors) => {
    replace({ ...node, end: node.end + (/^(, |\n)?/.exec(text.slice(node.end))?.[0].length ?? 0) }, "");
    for (const by of ["1", "_", "{}", "true"]) replace(node, by);
    for (const ancestor of ancestors.slice(-4)) replace(ancestor, textOf(node));
    return [...ancestors, node];
  });
  return [...new Set(found)].filter((each) => each.length < text.length).sort((a, b) => a.length - b.length);
}

/** The smallest program found for which `fails` still holds. */
export async function shrink(text: string, fails: (text: string) => Promise<boolean>): Promise<string> {
  for (const smaller of simplifications(text))
    if (parses(smaller) && (await fails(smaller))) return shrink(smaller, fails);
  return text;
}

const parses = (text: string) => collecting([], () => declarationsOf(text)) !== undefined;
