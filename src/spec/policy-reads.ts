// Finds the unknown values of a plan that a policy's rules turn on. It errs towards naming too many.
import type { Cursor, Datum } from "../cue/host.ts";
import type { File } from "../cue/syntax/ast.ts";
import { walk, type Node } from "../cue/syntax/walk.ts";
import type { Path } from "../model/path.ts";
import { entriesOf, unknown, unwrap, type Value } from "../model/value.ts";
import { toDatum } from "./datum.ts";
import { NO_MARKS } from "./marks.ts";

/** JSON has no bytes, so this fails whatever constraint is written for a place in a plan. */
const MISFIT: Datum = { kind: "bytes", value: new Uint8Array(), marks: NO_MARKS };

/** An unknown counts if an expression may read it, or if a constraint stands in its place. */
export function pendingPlaces(rules: Cursor, syntax: File, plan: Value): Path[] {
  const unknowns = unknownsIn(plan, []);
  if (unknowns.length === 0) return [];
  const isRead = readTest(syntax);
  const probe = withMisfits(toDatum({ value: plan, sensitive: [] }), [], (path) => !isRead(path));
  const failed = new Set(rules.check(probe).map(({ path }) => path.replaceAll('"', "")));
  const isConstrained = (path: Path): boolean =>
    path.some((_, index) => failed.has(path.slice(0, index + 1).join(".")));
  return unknowns.filter((path) => isRead(path) || failed.has("") || isConstrained(path));
}

function unknownsIn(value: Value, path: Path): Path[] {
  if (unwrap(value) === unknown) return [path];
  return [...entriesOf(value)].flatMap(([step, member]) => unknownsIn(member, [...path, step]));
}

function withMisfits(datum: Datum, path: Path, isWanted: (path: Path) => boolean): Datum {
  const below = (member: Datum, step: Path[number]): Datum => withMisfits(member, [...path, step], isWanted);
  if (datum.kind === "unknown") return isWanted(path) ? MISFIT : datum;
  if (datum.kind === "list") return { ...datum, items: datum.items.map(below) };
  if (datum.kind !== "struct") return datum;
  return {
    ...datum,
    fields: new Map([...datum.fields].map(([label, field]) => [label, below(field, label)])),
  };
}

/** Goes by names: a place is read if an expression names its attribute, or takes all of `after` or `outputs`. */
function readTest({ declarations }: File): (path: Path) => boolean {
  const [labels, named, whole] = [new Set<unknown>(), new Set<unknown>(), new Set<unknown>()];
  walk<Node | undefined>(declarations, undefined, (node, parent) => {
    if (node.kind === "field") {
      const label = nameIn(node.label);
      labels.add(label);
      if (node.alias ?? node.valueAlias) whole.add(label);
    } else if (!(parent?.kind === "field" && parent.label === node)) {
      const isSelectedFrom =
        parent?.kind === "selection" || (parent?.kind === "index" && parent.index.kind === "string");
      named.add(nameIn(node));
      if (!isSelectedFrom) whole.add(nameIn(node));
    }
    return node;
  });
  // These can forbid a match, which a misfit satisfies, so a place that such a policy declares counts as read.
  if (named.has("matchN") || named.has("matchIf")) for (const label of labels) named.add(label);
  return (path) => {
    // `outputs.NAME`, or `changes[0].after.NAME` and its like among the output changes.
    const [holder, name] = path[0] === "outputs" ? path : path.slice(2);
    return labels.has(path[0]) && (whole.has(holder) || named.has(name ?? holder));
  };
}

function nameIn(node: Node): string | undefined {
  if (node.kind === "selection") return nameIn(node.selector);
  if (node.kind === "index") return node.index.kind === "string" ? node.index.value : undefined;
  if (node.kind === "string") return node.value;
  return node.kind === "identifier" ? node.name : undefined;
}
