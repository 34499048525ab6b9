// What pravo has the evaluator carry along with values.
import type { Cursor, Mark, Selector } from "../cue/host.ts";
import { addressOf, type Address } from "../model/address.ts";
import { MASK, type Path } from "../model/path.ts";

export const SENSITIVE: Mark = {};

export const NO_MARKS: ReadonlySet<Mark> = new Set();

/** On all that is read from a node, or from a container as a whole. */
export class PlaceMark {
  readonly cursor: Cursor;
  readonly role: "node" | "ephemeral" | "group";
  #address: Address | undefined;

  constructor(cursor: Cursor, role: PlaceMark["role"]) {
    this.cursor = cursor;
    this.role = role;
  }

  get address(): Address {
    return (this.#address ??= addressAt(this.cursor));
  }
}

/** On the value of a tag or of an environment variable. */
export class InputMark {
  readonly origin: "tag" | "env" | "secret_env";
  /** A variable's name is known once its struct has been read. */
  name: string | undefined;

  constructor(origin: InputMark["origin"], name?: string) {
    this.origin = origin;
    this.name = name;
  }
}

/** On what is read from a node that stands where the walk does not go, and so is never given a value. */
export class UndeclaredMark {
  readonly cursor: Cursor;

  constructor(cursor: Cursor) {
    this.cursor = cursor;
  }
}

/** What a set of marks says about a value. */
export interface Provenance {
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  readonly inputs: readonly InputMark[];
  readonly places: readonly PlaceMark[];
  readonly groups: readonly PlaceMark[];
  /** The places that lie in none of the groups. */
  readonly outermost: readonly PlaceMark[];
  readonly undeclared: Cursor | undefined;
}

/** Many nodes may read one value that was derived from many, so its marks are sorted out once. */
const provenances = new WeakMap<ReadonlySet<Mark>, Provenance>();
const WORTH_KEEPING = 8;

export function provenanceOf(marks: ReadonlySet<Mark>): Provenance {
  const known = marks.size > WORTH_KEEPING ? provenances.get(marks) : undefined;
  if (known) return known;
  const inputs: InputMark[] = [];
  const places: PlaceMark[] = [];
  let undeclared: Cursor | undefined;
  for (const mark of marks) {
    if (mark instanceof PlaceMark) places.push(mark);
    else if (mark instanceof InputMark) inputs.push(mark);
    else if (mark instanceof UndeclaredMark) undeclared ??= mark.cursor;
  }
  const provenance = {
    sensitive: marks.has(SENSITIVE),
    ephemeral:
      places.some(({ role }) => role === "ephemeral") || inputs.some(({ origin }) => origin === "secret_env"),
    inputs,
    places,
    groups: places.filter(({ role }) => role === "group"),
    outermost: outermost(places),
    undeclared,
  };
  if (marks.size > WORTH_KEEPING) provenances.set(marks, provenance);
  return provenance;
}

export function isSecret(marks: ReadonlySet<Mark>): boolean {
  const { sensitive, ephemeral } = provenanceOf(marks);
  return sensitive || ephemeral;
}

export function outermost(places: readonly PlaceMark[]): readonly PlaceMark[] {
  if (places.length < 2) return places;
  const groups = new Set(places.filter(({ role }) => role === "group").map(({ cursor }) => cursor));
  if (groups.size === 0) return places;
  return places.filter(({ cursor }) => !ancestorsOf(cursor).some((ancestor) => groups.has(ancestor)));
}

/** Innermost first. */
export function ancestorsOf(cursor: Cursor): Cursor[] {
  const ancestors: Cursor[] = [];
  for (let at = cursor.parent; at; at = at.parent) ancestors.push(at);
  return ancestors;
}

export function isInside(cursor: Cursor, ancestor: Cursor): boolean {
  let at = cursor.parent;
  while (at && at !== ancestor) at = at.parent;
  return at !== undefined;
}

/** Whether the walk could get here from `root`: through regular fields and list elements alone. */
export function isRegular(cursor: Cursor, root: Cursor): boolean {
  return isInside(cursor, root) && cursor.path.every((step) => typeof step !== "object");
}

export function nameOf(step: Selector): Path[number] {
  return typeof step === "object" ? step.identifier : step;
}

/** The last step of a cursor's path. */
export function labelAt({ path }: Cursor): Path[number] {
  return nameOf(path.at(-1) ?? "");
}

export function addressAt(cursor: Cursor): Address {
  return addressOf(cursor.path.map(nameOf));
}

/** For a message about a place inside a value, whose labels may be secret. */
export function shownAddress(cursor: Cursor): string {
  const secret = [cursor, ...ancestorsOf(cursor)].findLast((each) => isSecret(each.labelMarks()));
  return secret?.parent ? `${addressAt(secret.parent)}.${MASK}` : addressAt(cursor);
}
