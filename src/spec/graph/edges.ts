// From the marks of what a place read to the fewest edges that say so.
import type { Cursor, Mark } from "../../cue/host.ts";
import { remembered } from "../../model/memo.ts";
import type { Edge } from "../../model/node.ts";
import { membersOf } from "../datum.ts";
import { isGenerated } from "../generate/names.ts";
import { isInside, outermost, provenanceOf, type PlaceMark } from "../marks.ts";
import type { Slots } from "../slots.ts";

/** Knows which containers hold nodes, and so are worth an edge. */
export class Groups {
  readonly #slots: Slots;
  readonly #holding = new Set<Cursor>();
  readonly #named = new Map<Cursor, readonly PlaceMark[]>();

  constructor(slots: Slots) {
    this.#slots = slots;
  }

  /** Takes the result of a walk. */
  learn(groups: readonly Cursor[], everything: boolean): void {
    if (everything) {
      this.#holding.clear();
      this.#named.clear();
    }
    for (const group of groups) this.#holding.add(group);
  }

  holdsNodes(cursor: Cursor): boolean {
    return this.#holding.has(cursor);
  }

  /** The node that a place is, or is an alias of. */
  nodeAt(cursor: Cursor): PlaceMark | undefined {
    const slot = cursor.slot();
    return slot && this.#slots.placeOf(slot);
  }

  /** The nodes and groups that a value refers to, whether or not it reads anything of them. */
  namedBy(cursor: Cursor): readonly PlaceMark[] {
    const container = this.containerAt(cursor);
    if (container) return this.#namedByContainer(container);
    const node = this.nodeAt(cursor);
    return node ? [node] : this.#namedWithin(cursor);
  }

  /** The list or struct that a place merely refers to. What that names is found once, however many name it. */
  containerAt(cursor: Cursor): Cursor | undefined {
    const referent = cursor.referent(isGenerated);
    return referent && this.#isContainer(referent) ? referent : undefined;
  }

  #isContainer(cursor: Cursor): boolean {
    if (this.#named.has(cursor)) return true;
    if (cursor.slot()) return false;
    const { kind } = cursor.shape();
    return kind === "struct" || kind === "list" || this.holdsNodes(cursor);
  }

  #namedByContainer(cursor: Cursor): readonly PlaceMark[] {
    return remembered(this.#named, cursor, () => {
      this.#named.set(cursor, []);
      const container = this.containerAt(cursor);
      if (container) return this.#namedByContainer(container);
      const origins = cursor.origins().map((origin) => origin.cursor);
      const groups = [cursor, ...origins].filter((each) => this.holdsNodes(each));
      const places = [...groups.map((group) => this.#slots.markWhole(group)), ...this.#namedWithin(cursor)];
      return outermost([...new Set(places)]);
    });
  }

  #namedWithin(cursor: Cursor): PlaceMark[] {
    const shape = cursor.shape();
    return [
      ...provenanceOf(shape.marks).places,
      ...membersOf(cursor, shape).flatMap((each) => this.namedBy(each)),
    ];
  }
}

/** What one place reads. */
export class Reads {
  readonly #reader: Cursor | undefined;
  readonly #groups: Groups;
  readonly #places = new Set<PlaceMark>();
  /** A node that it reads and that is not declared, if there is one. */
  undeclared: Cursor | undefined;

  constructor(groups: Groups, reader?: Cursor) {
    this.#groups = groups;
    this.#reader = reader;
  }

  addMarks(marks: ReadonlySet<Mark>): void {
    if (marks.size === 0) return;
    const provenance = provenanceOf(marks);
    this.undeclared ??= provenance.undeclared;
    this.add(
      provenance.groups.every((group) => this.#counts(group)) ? provenance.outermost : provenance.places,
    );
  }

  add(places: readonly PlaceMark[]): void {
    for (const place of places) if (this.#counts(place)) this.#places.add(place);
  }

  places(): readonly PlaceMark[] {
    return outermost([...this.#places]);
  }

  edges(): Edge[] {
    return this.places().map(({ address }) => address);
  }

  #counts({ role, cursor }: PlaceMark): boolean {
    if (role !== "group") return true;
    return this.#groups.holdsNodes(cursor) && !(this.#reader && isInside(this.#reader, cursor));
  }
}
