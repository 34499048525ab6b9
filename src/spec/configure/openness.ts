// Values that are neither concrete nor unknown.
import type { Cursor, Shape } from "../../cue/host.ts";
import { isGenerated } from "../generate/names.ts";
import { isTemplate } from "../graph/outline.ts";
import { isSlotKind, KIND_FIELD } from "../kinds.ts";
import { ancestorsOf, nameOf, provenanceOf, shownAddress } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";

export type OpenShape = Shape & { readonly kind: "open" };

/** Whether nobody but the generated package has said anything about it. */
export function isSchemaAlone(cursor: Cursor): boolean {
  return cursor.unwritten(isGenerated) !== undefined;
}

export function notConcrete(cursor: Cursor, shape: OpenShape, mistakes: Mistakes): void {
  const { openness, problem } = shape;
  if (
    openness.why === "required" ||
    !/incomplete|non-concrete|unresolved|invalid interpolation/.test(problem.message)
  ) {
    return mistakes.addProblems([problem]);
  }
  const address = shownAddress(cursor);
  const template = undeclaredIn(cursor, shape);
  if (template) return refuseUndeclared(cursor, template, mistakes);
  const field = openness.why === "reference" ? openness.field : address;
  const subject = address === "" ? "the top level" : `${address}: value`;
  const message = `${subject} depends on ${field}, which is not concrete (is a -t tag missing?)`;
  const own = selfReference(cursor);
  const hint =
    own &&
    `In ${own}: ${own} the field refers to itself. To read an outer field, quote the label: "${own}": ${own}.`;
  mistakes.add({ kind: "failure", message, at: cursor, hint });
}

export function refuseUndeclared(reader: Cursor, node: Cursor, mistakes: Mistakes): void {
  const path = node.path.map(nameOf).join(".");
  const [name, remedy] = path.includes("(")
    ? ["a node within an expression", "Give it a field of its own, and read that."]
    : [path, "Give it a field whose name does not start with _ or #."];
  mistakes.refuse(
    `${shownAddress(reader) || "the top level"} reads ${name}, which declares nothing and so never has a value`,
    reader,
    `pravo looks only in regular fields. ${remedy}`,
  );
}

/** The name in `name: name`, which people bring from HCL. In CUE that reference finds the field itself. */
export function selfReference(cursor: Cursor): string | undefined {
  const label = cursor.path.at(-1);
  if (typeof label !== "string") return undefined;
  return cursor.conjuncts().some((node) => node.kind === "identifier" && node.name === label)
    ? label
    : undefined;
}

/** The node or variable that leaves a value open by standing where the walk does not go. */
export function undeclaredIn(cursor: Cursor, { openness, marks }: OpenShape): Cursor | undefined {
  const blamed = openness.why === "reference" ? placeNamed(cursor, openness.field) : undefined;
  return (
    provenanceOf(marks).undeclared ??
    undeclaredSource(cursor) ??
    (blamed && (undeclaredHolder(blamed) ?? undeclaredSource(blamed)))
  );
}

/** The node or variable that a value is selected from, if that stands where the walk does not go. */
export function undeclaredSource(cursor: Cursor): Cursor | undefined {
  return cursor.origins().flatMap((origin) => (origin.direct && undeclaredHolder(origin.cursor)) || [])[0];
}

function undeclaredHolder(member: Cursor): Cursor | undefined {
  const holder = member.parent;
  const kind = holder?.path.some((step) => typeof step === "object") ? holder.text(KIND_FIELD) : undefined;
  return kind !== undefined && isSlotKind(kind) && !holder?.slot() ? holder : undefined;
}

/** The place that a problem's path of plain identifiers names. */
function placeNamed(from: Cursor, path: string): Cursor | undefined {
  return path
    .split(".")
    .reduce<Cursor | undefined>(
      (place, name) => place?.child(isTemplate(name) ? { identifier: name } : name),
      ancestorsOf(from).at(-1) ?? from,
    );
}
