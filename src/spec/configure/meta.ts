// The `$` fields of a node or group.
import type { Cursor, Datum } from "../../cue/host.ts";
import { parseAddress, type Address } from "../../model/address.ts";
import { millisecondsIn } from "../../model/duration.ts";
import type { RefreshAge } from "../../model/node.ts";
import { formatPath, parsePath, type Path } from "../../model/path.ts";
import { typeOfBlock, type Block } from "../../model/schema.ts";
import { shellWord } from "../../model/text.ts";
import type { Type } from "../../model/type.ts";
import { levelsOf, membersOf } from "../datum.ts";
import { isGenerated } from "../generate/names.ts";
import { Reads, type Groups } from "../graph/edges.ts";
import { KIND_FIELD, MEMBERS } from "../kinds.ts";
import { addressAt, isSecret, provenanceOf, type PlaceMark } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";
import type { Lifecycle } from "../specification.ts";
import { notConcrete } from "./openness.ts";

export function parseRefreshAge(text: string): RefreshAge | undefined {
  if (text === "always" || text === "never") return text === "always" ? 0 : Infinity;
  const [, count, unit = ""] = /^([0-9]+)(ms|s|m|h|d)$/.exec(text) ?? [];
  return count === undefined ? undefined : millisecondsIn(Number(count), unit);
}

const NO_LIFECYCLE: Lifecycle = {
  createBeforeDestroy: false,
  preventDestroy: undefined,
  ignoreChanges: [],
  replaceTriggeredBy: [],
  refresh: undefined,
};

/** Any field may yet come to a body with labels that are not known, but a meta field counts only if it is spelt out. */
function metaField(body: Cursor, field: Cursor | undefined): Cursor | undefined {
  const anyLabel = field ? body.waiting().anyLabel : [];
  if (!field || anyLabel.length === 0) return field;
  return field.conjuncts().some((each) => !isGenerated(each.source.name) && !anyLabel.includes(each))
    ? field
    : undefined;
}

/** `$from` of a node or group. */
export function formerAddressesOf(cursor: Cursor, mistakes: Mistakes): Address[] {
  const from = metaField(cursor, cursor.child("$from"));
  const datum = from && concrete(from, mistakes);
  if (!datum) return [];
  const address = addressAt(cursor);
  return (datum.kind === "list" ? datum.items : [datum]).flatMap((item) => {
    const text = item.kind === "string" && !isSecret(item.marks) ? absolute(item.value, cursor) : "";
    if (!text || !parsePath(text)) {
      const hint =
        'Write a former address, such as "web" or "shards[2]", or a list of them. It cannot wait for an apply.';
      mistakes.refuse(`${address}.$from is not an address`, from, hint);
      return [];
    }
    const former = parseAddress(text);
    if (former !== address) return [former];
    mistakes.refuse(
      `${address}.$from names ${address} itself`,
      from,
      `Name the former address. To change a type, run "pravo state mv ${shellWord(address)} OLD" and name OLD; ` +
        "without $from, a change of type destroys the object.",
    );
    return [];
  });
}

/** A leading dot starts at the struct that holds `cursor`, whose address a definition cannot know. */
function absolute(former: string, { parent }: Cursor): string {
  if (!former.startsWith(".")) return former;
  return parent?.parent ? addressAt(parent) + former : former.slice(1);
}

function concrete(cursor: Cursor, mistakes: Mistakes): Datum | undefined {
  const read = cursor.read();
  if ("datum" in read) return read.datum;
  const shape = cursor.shape();
  if (shape.kind === "open") notConcrete(cursor, shape, mistakes);
  else mistakes.addProblems(read.problems);
  return undefined;
}

export interface MetaContext {
  readonly field: (label: string) => Cursor | undefined;
  readonly reads: Reads;
  readonly groups: Groups;
  readonly mistakes: Mistakes;
  /** Whether the engine has had its say on a node, so that what is unknown of it stays so in this run. */
  readonly isSupplied: (place: PlaceMark) => boolean;
}

/** Reads the meta fields of one node, adding what they refer to. */
export class Meta {
  readonly #node: Cursor;
  readonly #context: MetaContext;

  constructor(node: Cursor, context: MetaContext) {
    this.#node = node;
    this.#context = context;
  }

  dependsOn(): void {
    const list = metaField(this.#node, this.#context.field("$depends_on"));
    if (!list) return;
    const { reads, groups, mistakes } = this.#context;
    reads.add(groups.namedBy(list));
    if (groups.containerAt(list)?.shape().kind === "list") return;
    for (const reference of this.#references(list).filter((each) => !groups.containerAt(each))) {
      const { kind, marks } = reference.shape();
      if (kind === "string" && provenanceOf(marks).places.length === 0) {
        const hint = "Refer to the node itself, without quotes: $depends_on: [web].";
        mistakes.refuse(`${addressAt(reference)} is a string, not a reference to a node`, reference, hint);
      }
    }
  }

  importId(): string | undefined {
    const datum = this.#setting(metaField(this.#node, this.#context.field("$import")));
    return datum?.kind === "string" && datum.value !== "" ? datum.value : undefined;
  }

  lifecycle(block: Block): Lifecycle {
    const cursor = metaField(this.#node, this.#context.field("$lifecycle"));
    if (!cursor) return NO_LIFECYCLE;
    const shape = cursor.shape();
    this.#context.reads.addMarks(shape.marks);
    if (shape.kind !== "struct") {
      this.#setting(cursor);
      return NO_LIFECYCLE;
    }
    const flag = (name: string): boolean | undefined => {
      const datum = this.#setting(cursor.child(name));
      return datum?.kind === "bool" ? datum.value : undefined;
    };
    const refresh = this.#setting(cursor.child("refresh"));
    return {
      createBeforeDestroy: flag("create_before_destroy") ?? false,
      preventDestroy: flag("prevent_destroy"),
      destroy: flag("destroy"),
      ignoreChanges: this.#ignored(cursor.child("ignore_changes"), block),
      replaceTriggeredBy: this.#triggers(cursor.child("replace_triggered_by")),
      refresh: refresh?.kind === "string" ? parseRefreshAge(refresh.value) : undefined,
    };
  }

  /** A value that a plan cannot do without. Undefined while it waits on a node that is yet to be planned. */
  #setting(cursor: Cursor | undefined): Datum | undefined {
    const { reads, mistakes, isSupplied } = this.#context;
    const datum = cursor && concrete(cursor, mistakes);
    if (!datum) return undefined;
    const levels = [...levelsOf(datum)];
    for (const { marks } of levels) reads.addMarks(marks);
    if (levels.some(({ marks }) => isSecret(marks))) {
      const message = `${addressAt(cursor)} is derived from a sensitive value, and would be shown and recorded`;
      mistakes.add({ kind: "failure", message, at: cursor });
      return undefined;
    }
    if (levels.every(({ kind }) => kind !== "unknown")) return datum;
    const nodes = levels
      .flatMap(({ marks }) => provenanceOf(marks).places)
      .filter(({ role }) => role !== "group");
    if (nodes.length > 0 && nodes.every(isSupplied)) {
      const sources = [...new Set(nodes.map(({ address }) => address))].join(", ");
      const message = `${addressAt(cursor)} must be known when planning, but depends on ${sources}`;
      mistakes.add({
        kind: "failure",
        message,
        at: cursor,
        hint: "Apply that first with --target, or write the value out.",
      });
    }
    return undefined;
  }

  #ignored(cursor: Cursor | undefined, block: Block): string[] {
    const datum = this.#setting(cursor);
    const texts =
      datum?.kind === "list" ? datum.items.flatMap((item) => (item.kind === "string" ? item.value : [])) : [];
    for (const text of texts) {
      const path = parsePath(text);
      if (text === "*" || (path && hasPath(typeOfBlock(block), path))) continue;
      this.#context.mistakes.refuse(
        `${addressAt(this.#node)}.$lifecycle.ignore_changes names ${JSON.stringify(text)}, which is not an attribute`,
        cursor,
        quotingHint(typeOfBlock(block), text) ??
          'Write paths such as "tags", "tags.owner" or "rule[0].port", or "*" for all.',
      );
    }
    return texts;
  }

  #triggers(list: Cursor | undefined): Lifecycle["replaceTriggeredBy"] {
    if (!list) return [];
    const { reads, groups, mistakes, isSupplied } = this.#context;
    const whole = (cursor: Cursor): Lifecycle["replaceTriggeredBy"] => {
      const named = new Reads(groups, this.#node);
      const places = groups.namedBy(cursor);
      named.add(places);
      reads.add(named.places());
      // Until they have values, some may be here only because they choose the triggers.
      return places.every((place) => place.role === "group" || isSupplied(place))
        ? named.places().flatMap((place) => this.#trigger(place, [], cursor))
        : named.edges().map((edge) => ({ edge, attribute: [] }));
    };
    const shape = list.shape();
    if (shape.kind !== "list") return whole(list);
    reads.addMarks(shape.marks);
    return this.#references(list).flatMap((reference) => {
      if (groups.containerAt(reference)) return whole(reference);
      const selection = reference.selection();
      const node = selection && groups.nodeAt(selection.slot);
      if (node) {
        reads.add([node]);
        return this.#trigger(node, selection.path, reference);
      }
      const shape = reference.shape();
      const mayBeGroup =
        shape.kind === "unknown" && shape.kinds.some((kind) => kind === "struct" || kind === "list");
      if (shape.kind === "struct" || shape.kind === "list" || mayBeGroup) return whole(reference);
      const hint =
        "To replace on a change of any other value, put that in a pravo.#Value's input and name the #Value.";
      mistakes.refuse(
        `${addressAt(reference)} is not a reference to a node or to an attribute of one`,
        reference,
        hint,
      );
      return [];
    });
  }

  /** Only a resource's record keeps its old value until an apply, so any other node would never fire. */
  #trigger(place: PlaceMark, attribute: Path, at: Cursor): Lifecycle["replaceTriggeredBy"] {
    const { address: edge, role, cursor } = place;
    if (role === "group" || cursor.text(KIND_FIELD) === MEMBERS.managed.kind) return [{ edge, attribute }];
    this.#context.mistakes.refuse(
      `${addressAt(this.#node)}.$lifecycle.replace_triggered_by names ${edge}, which is not a resource`,
      at,
      "Put the value in a pravo.#Value's input, and name the #Value.",
    );
    return [];
  }

  /** The elements of a list of references. Those that refer to nothing are reported, and left out. */
  #references(list: Cursor): Cursor[] {
    const { groups, mistakes } = this.#context;
    return [list, ...membersOf(list)].filter((cursor) => {
      if (cursor !== list && groups.containerAt(cursor)) return true;
      const shape = cursor.shape();
      if (shape.kind === "error") mistakes.addProblems(shape.problems);
      else if (shape.kind === "open") notConcrete(cursor, shape, mistakes);
      else return cursor !== list;
      return false;
    });
  }
}

/** For a key of a map that holds dots or spaces, such as `app.io/owner`. */
function quotingHint(type: Type, text: string): string | undefined {
  for (const { index } of text.matchAll(/\./g)) {
    const map = parsePath(text.slice(0, index));
    const path = map && [...map, text.slice(index + 1)];
    if (path && hasPath(type, path)) return `Quote the key: #"${formatPath(path)}"#.`;
  }
  return undefined;
}

function hasPath(type: Type | undefined, [step, ...rest]: Path): boolean {
  if (!type || step === undefined || type.kind === "dynamic") return type !== undefined;
  if (type.kind === "object") return hasPath(type.attributes.get(String(step)), rest);
  if (type.kind === "tuple") return hasPath(type.elements[Number(step)], rest);
  if (type.kind === "map") return typeof step === "string" && hasPath(type.element, rest);
  return type.kind === "list" && typeof step === "number" && hasPath(type.element, rest);
}
