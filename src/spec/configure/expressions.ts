// Tells, for each attribute that a body writes, whether it is a constant or what it is read from.
import type { Cursor, Datum, Mark } from "../../cue/host.ts";
import { walk, type Node as Syntax } from "../../cue/syntax/walk.ts";
import type { Expression, Reference } from "../../model/configuration.ts";
import { formatJson, unlessEmpty } from "../../model/json.ts";
import { MASK, type Path } from "../../model/path.ts";
import { secretNamesOf, type Block, type Nested } from "../../model/schema.ts";
import { fieldsOf, levelsOf, membersOf, plainValue } from "../datum.ts";
import { isGenerated } from "../generate/names.ts";
import type { Declarations } from "../graph/declarations.ts";
import { isSecret, labelAt, provenanceOf } from "../marks.ts";

const LITERALS: ReadonlySet<Syntax["kind"]> = new Set(["null", "bool", "int", "float", "string", "bytes"]);

/** Reports no mistake: a value that cannot be read is left out. */
export function expressionsOf(body: Cursor, schema: Block, declarations: Declarations): Expression[] {
  const inBlock = (cursor: Cursor, block: Block, path: Path): Expression[] => {
    const field = fieldsOf(cursor);
    return (
      cursor.writtenLabels(isGenerated) ?? [...block.attributes.keys(), ...block.blocks.keys()]
    ).flatMap((name) => {
      const [attribute, nested] = [block.attributes.get(name), block.blocks.get(name)];
      const member = attribute?.optional || attribute?.required || nested ? field(name) : undefined;
      if (!member || member.unwritten(isGenerated)) return [];
      if (nested) return inNested(member, nested, [...path, name]);
      return inAttribute(member, [...path, name], secretNamesOf(block).has(name));
    });
  };

  const inNested = (cursor: Cursor, { nesting, block }: Nested, path: Path): Expression[] => {
    const shape = cursor.shape();
    if (shape.kind === "unknown") return inAttribute(cursor, path, true);
    if (shape.kind !== "struct" && shape.kind !== "list") return [];
    if (nesting === "single" || nesting === "group") return [{ path }, ...inBlock(cursor, block, path)];
    return membersOf(cursor, shape)
      .filter((member) => !isSecret(member.labelMarks()))
      .flatMap((member) => inNested(member, { nesting: "single", block }, [...path, labelAt(member)]));
  };

  const inAttribute = (cursor: Cursor, path: Path, isSecretBySchema: boolean): Expression[] => {
    const read = cursor.read();
    if (!("datum" in read)) return [];
    const marks = marksIn(read.datum);
    if (isConstant(cursor, marks)) {
      const isHidden = isSecretBySchema || isSecret(marks);
      return [{ path, constant: formatJson(isHidden ? MASK : plainValue(read.datum)) }];
    }
    const inputs = new Set(provenanceOf(marks).inputs.flatMap(({ name }) => name ?? []));
    const references = referencesOf(cursor, marks, declarations);
    return [{ path, references: unlessEmpty(references), inputs: unlessEmpty([...inputs]) }];
  };

  return inBlock(body, schema, []);
}

function marksIn(datum: Datum): Set<Mark> {
  return new Set([...levelsOf(datum)].flatMap(({ marks }) => [...marks]));
}

/** What decides whether a field is there marks its value too, so a marked value may still be a literal. */
function isConstant(cursor: Cursor, marks: ReadonlySet<Mark>): boolean {
  if (marks.size === 0) return true;
  const shape = cursor.shape();
  if (shape.kind === "unknown") return false;
  const written = cursor.conjuncts().filter(({ source }) => !isGenerated(source.name));
  return written.length > 0 && written.every(isLiteral);
}

function isLiteral(syntax: Syntax): boolean {
  if (syntax.kind === "list") return !syntax.rest && syntax.elements.every(isLiteral);
  if (syntax.kind === "struct") return syntax.declarations.every(isLiteral);
  if (syntax.kind !== "field") return LITERALS.has(syntax.kind);
  return (syntax.label.kind === "identifier" || syntax.label.kind === "string") && isLiteral(syntax.value);
}

/** A call, a digest or an ephemeral has no address in a state, so it stands for what it reads itself. */
function referencesOf(cursor: Cursor, marks: ReadonlySet<Mark>, declarations: Declarations): Reference[] {
  const selections = selectionsIn(cursor);
  const references = provenanceOf(marks).places.flatMap(({ cursor: slot, address }): Reference[] => {
    const [mode, block] = [declarations.at(slot)?.node.mode, declarations.blockAt(slot)];
    if (!mode || !block) return [];
    if (mode !== "managed" && mode !== "data") {
      return expressionsOf(slot, block, declarations).flatMap(({ references = [] }) => references);
    }
    const attributes = selections
      .filter(({ from }) => from === slot || from === labelAt(slot))
      .map(({ name }) => name)
      .filter((name) => block.attributes.has(name) || block.blocks.has(name));
    if (attributes.length === 0) return [{ address }];
    return [...new Set(attributes)].map((attribute) => ({ address, attribute }));
  });
  // Tools follow the first, which should not be a node that merely decided whether the field is there.
  return references.sort((a, b) => Number(a.attribute === undefined) - Number(b.attribute === undefined));
}

interface Selection {
  /** The node, or only its label where the selection is part of a longer expression. */
  readonly from: Cursor | Path[number] | undefined;
  readonly name: string;
}

/** Marks name the nodes that a value was read from, but not their attributes. */
function selectionsIn(cursor: Cursor): Selection[] {
  const { slot, path: [attribute] = [] } = cursor.selection() ?? {};
  if (slot) return typeof attribute === "string" ? [{ from: slot, name: attribute }] : [];
  const selections = membersOf(cursor).flatMap(selectionsIn);
  walk(cursor.conjuncts(), undefined, (syntax) => {
    if (syntax.kind === "selection")
      selections.push({ from: labelIn(syntax.target), name: `${labelIn(syntax)}` });
    return undefined;
  });
  return selections;
}

/** The last step of a reference. */
function labelIn(syntax: Syntax): Path[number] | undefined {
  if (syntax.kind === "selection") return labelIn(syntax.selector);
  if (syntax.kind === "index") return syntax.index.kind === "identifier" ? undefined : labelIn(syntax.index);
  if (syntax.kind === "int") return Number(syntax.text);
  if (syntax.kind === "string") return syntax.value;
  return syntax.kind === "identifier" ? syntax.name : undefined;
}
