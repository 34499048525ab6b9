import { pathOf, type Address } from "../model/address.ts";
import { remembered } from "../model/memo.ts";
import { formatLabel, MASK, type MarkedValue, type Path } from "../model/path.ts";
import { byText } from "../model/text.ts";
import {
  canonicalText,
  elementsOf,
  equalValues,
  isList,
  isObject,
  mapMembers,
  SetValue,
  unknown,
  unwrap,
  type ListValue,
  type ObjectValue,
  type Value,
} from "../model/value.ts";
import { align, type Stretch } from "./align.ts";
import { below, hides, maskOf, type Mask, type Secrecy } from "./mask.ts";
import {
  enclose,
  fieldRows,
  hiddenRow,
  isMultiline,
  jsonIn,
  row,
  rowLine,
  stringRow,
  surround,
  valueRows,
  type Glyph,
  type Row,
} from "./rows.ts";
import type { Line } from "./text.ts";
import { fieldLabel, labelWidth, UNKNOWN } from "./value.ts";

export interface Versions {
  readonly before?: MarkedValue | undefined;
  readonly after?: MarkedValue | undefined;
}

export interface DiffOptions extends Secrecy {
  /** In place of the one that the versions imply. */
  readonly glyph?: Glyph;
  readonly requiresReplace?: readonly Path[];
  /** Count the attributes that stay, instead of printing them. */
  readonly onlyChanges?: boolean;
}

/** Where in a value the comparison stands. */
interface Place {
  readonly mask: Mask;
  /** The paths from here that force replacement. */
  readonly forces: readonly Path[];
  readonly inJson: boolean;
}

/** Unchanged lines and elements kept on each side of a change. */
const LINE_CONTEXT = 3;
const ELEMENT_CONTEXT = 2;

/** A longer run of unchanged keys or set members is counted. */
const MOST_UNCHANGED = 6;

/** A node's attributes going from one version to another, under its address spelt as nested fields. */
export function nodeDiff(address: Address, { before, after }: Versions, options: DiffOptions = {}): Line[] {
  const mask = maskOf(options, before, after);
  const [old, fresh] = [before, after].map((version) => version && unwrap(version.value));
  const implied = old === undefined ? "+" : fresh === undefined ? "-" : "~";
  const whole = fresh ?? old ?? null;
  let rows: Row[];
  if (!isObject(whole) || hides(mask, whole))
    rows = changeRows(old, fresh, { mask, forces: [], inJson: false });
  else if (isObject(old) && isObject(fresh)) {
    const place = { mask, forces: options.requiresReplace ?? [], inJson: false };
    rows = enclose(implied, "{", fieldChanges(old, fresh, place, options.onlyChanges ? 0 : Infinity), "}");
  } else rows = enclose(implied, "{", fieldRows(implied, whole, mask), "}");
  return labelled(`${nestedLabels(address)}: `, rows, options.glyph);
}

/** One value going from one version to another, after a label such as `name: `. */
export function valueDiff(label: string, { before, after }: Versions, options: DiffOptions): Line[] {
  const place = { mask: maskOf(options, before, after), forces: [], inJson: false };
  return labelled(label, changeRows(before?.value, after?.value, place), options.glyph);
}

function labelled(label: string, rows: readonly Row[], glyph: Glyph | undefined): Line[] {
  return surround(label, rows).map((each, index) =>
    rowLine(index === 0 ? { ...each, glyph: glyph ?? each.glyph } : each),
  );
}

function nestedLabels(address: Address): string {
  return pathOf(address)
    .map((step, index) =>
      typeof step === "number" ? `[${step}]` : (index > 0 ? ": " : "") + formatLabel(step),
    )
    .join("");
}

function changeRows(before: Value | undefined, after: Value | undefined, place: Place): Row[] {
  const whole = (glyph: Glyph, value: Value): Row[] => valueRows(glyph, value, place.mask, place.inJson);
  let rows: Row[] | undefined;
  if (before === undefined) rows = whole("+", after ?? null);
  else if (after === undefined) rows = whole("-", before);
  else if (equalValues(before, after)) return whole("", after);
  else {
    const inner =
      hides(place.mask, before) || hides(place.mask, after) ? undefined : compare(before, after, place);
    if (inner?.some((each) => each.forcesReplacement) && place.forces.every((path) => path.length > 0))
      return inner;
    rows = inner ?? exchange(before, after, place);
  }
  // A path that leads into something hidden, unknown or printed whole is marked on that.
  const last = rows.length - 1;
  return place.forces.length > 0
    ? rows.map((each, index) => (index === last ? { ...each, forcesReplacement: true } : each))
    : rows;
}

/** `OLD -> NEW`, for values that share no structure. */
function exchange(before: Value, after: Value, { mask, inJson }: Place): Row[] {
  if (!inJson && unwrap(before) === null) return valueRows("+", after, mask);
  if (!inJson && unwrap(after) === null) return surround("", valueRows("-", before, mask), " -> null");
  if (hides(mask, before) || hides(mask, after)) {
    return [row("~", `${MASK} -> ${unwrap(after) === unknown ? UNKNOWN : MASK}`)];
  }
  // What gives way to an unknown may well come back, so it is not shown as removed.
  const old = valueRows(unwrap(after) === unknown ? "" : "-", before, mask, inJson);
  const [first, ...rest] = surround(`${old.at(-1)?.text} -> `, valueRows("+", after, mask, inJson));
  return [...old.slice(0, -1), { ...row("", ""), ...first, glyph: "" as const }, ...rest].map((each, index) =>
    index === 0 ? { ...each, glyph: "~" } : each,
  );
}

/** The rows of two different values of one shape. */
function compare(left: Value, right: Value, place: Place): Row[] | undefined {
  const [before, after] = [unwrap(left), unwrap(right)] as const;
  if (isObject(before) && isObject(after)) {
    return enclose("~", "{", fieldChanges(before, after, place, place.inJson ? 0 : MOST_UNCHANGED), "}");
  }
  if (isList(before) && isList(after)) return enclose("~", "[", elementChanges(before, after, place), "]");
  if (before instanceof SetValue && after instanceof SetValue) {
    return enclose("~", "[", memberChanges(before, after, place), "]");
  }
  return typeof before === "string" && typeof after === "string" ? stringChanges(before, after) : undefined;
}

/** Runs of more than `mostUnchanged` unchanged fields are counted in one last row. */
function fieldChanges(before: ObjectValue, after: ObjectValue, place: Place, mostUnchanged: number): Row[] {
  const keys = [...new Set([...before.keys(), ...after.keys()])].sort(byText);
  const shown: string[] = [];
  let run: string[] = [];
  let hidden = 0;
  const endRun = (): void => {
    if (run.length > mostUnchanged) hidden += run.length;
    else shown.push(...run);
    run = [];
  };
  for (const key of keys) {
    const [old, fresh] = [before.get(key), after.get(key)] as const;
    if (old === undefined || fresh === undefined || !equalValues(old, fresh)) {
      endRun();
      shown.push(key);
    } else if (place.inJson || unwrap(old) !== null) run.push(key);
  }
  endRun();
  const width = labelWidth(hidden > 0 ? shown : keys);
  const rows = shown.flatMap((key) => {
    const inner = { ...place, mask: below(place.mask, after, key), forces: below(place.forces, after, key) };
    return surround(fieldLabel(key, width), changeRows(before.get(key), after.get(key), inner));
  });
  return hidden > 0 ? [...rows, hiddenRow(hidden, "key")] : rows;
}

function elementChanges(before: ListValue, after: ListValue, place: Place): Row[] {
  const element = (old: number | undefined, fresh: number | undefined): Row[] => {
    const either = (paths: readonly Path[]): Path[] =>
      [old, fresh].flatMap((index) => (index === undefined ? [] : below(paths, after, index)));
    const inner = { ...place, mask: either(place.mask), forces: either(place.forces) };
    return surround("", changeRows(before[old ?? -1], after[fresh ?? -1], inner), ",");
  };
  const stretches = align(before.map(canonicalText), after.map(canonicalText));
  return stretchRows(stretches, { context: ELEMENT_CONTEXT, noun: "element" }, element, (old, fresh) =>
    areComparable(before[old] ?? null, after[fresh] ?? null),
  );
}

/** Whether one element reads better as an edit of another than as a removal and an addition. */
function areComparable(left: Value, right: Value): boolean {
  const [before, after] = [unwrap(left), unwrap(right)] as const;
  if (typeof before === "string" && typeof after === "string")
    return isMultiline(before) && isMultiline(after);
  return after === unknown || (isObject(before) && isObject(after)) || (isList(before) && isList(after));
}

function memberChanges(before: SetValue, after: SetValue, place: Place): Row[] {
  const member = (glyph: Glyph, value: Value): Row[] =>
    surround("", valueRows(glyph, value, below(place.mask, after, 0)), ",");
  const exact = {
    removed: unmatched(before.members, after.members, canonicalText),
    added: unmatched(after.members, before.members, canonicalText),
  };
  // The legacy SDK reads an unset field as "" and plans it as null, in every member once one is edited.
  const loose = {
    removed: unmatched(exact.removed, exact.added, textWithoutBlanks),
    added: unmatched(exact.added, exact.removed, textWithoutBlanks),
  };
  const { removed, added } = loose.removed.length + loose.added.length > 0 ? loose : exact;
  const gone = new Set(removed);
  const kept = before.members.filter((value) => !gone.has(value));
  return [
    ...removed.flatMap((value) => member("-", value)),
    ...added.flatMap((value) => member("+", value)),
    ...(kept.length > MOST_UNCHANGED
      ? [hiddenRow(kept.length, "member")]
      : kept.flatMap((value) => member("", value))),
  ];
}

/** The members that have no partner among `others`. Each of those is the partner of one at most. */
function unmatched(
  members: readonly Value[],
  others: readonly Value[],
  textOf: (value: Value) => string,
): Value[] {
  const partners = new Map<string, Value[]>();
  for (const other of others) remembered(partners, textOf(other), () => []).push(other);
  return members.filter((member) => partners.get(textOf(member))?.pop() === undefined);
}

/** The same for objects that differ only in whether a field is null, an empty text or an empty collection. */
function textWithoutBlanks(member: Value): string {
  const withoutBlanks = (value: Value): Value =>
    mapMembers(value, (inner) => {
      const isBlank = inner === "" || (isObject(inner) ? inner.size : elementsOf(inner)?.length) === 0;
      return isBlank && isObject(value) ? null : withoutBlanks(inner);
    });
  return canonicalText(withoutBlanks(member));
}

function stringChanges(before: string, after: string): Row[] | undefined {
  const [old, fresh] = [jsonIn(before), jsonIn(after)] as const;
  if (old && fresh && !equalValues(old, fresh)) {
    return surround("json.Marshal(", changeRows(old, fresh, { mask: [], forces: [], inJson: true }), ")");
  }
  if (!isMultiline(before) && !isMultiline(after)) return undefined;
  const [oldLines, freshLines] = [before.split("\n"), after.split("\n")];
  const line = (from: number | undefined, to: number | undefined): Row[] => [
    stringRow(
      to === undefined ? "-" : from === undefined ? "+" : "",
      oldLines[from ?? -1] ?? freshLines[to ?? -1] ?? "",
    ),
  ];
  const rows = stretchRows(
    align(oldLines, freshLines),
    { context: LINE_CONTEXT, noun: "line" },
    line,
    () => false,
  );
  return enclose("~", '"""', rows, '"""');
}

/** Lays out aligned sequences: changes whole, and of each long shared stretch only the ends that touch one. */
function stretchRows(
  stretches: readonly Stretch[],
  { context, noun }: { readonly context: number; readonly noun: string },
  item: (before: number | undefined, after: number | undefined) => Row[],
  isEdit: (before: number, after: number) => boolean,
): Row[] {
  return stretches.flatMap(({ same, before, after }, position) => {
    const pairs = (from: number, to?: number): Row[] =>
      before.slice(from, to).flatMap((old, offset) => item(old, after[from + offset]));
    if (same) {
      const head = position === 0 ? 0 : context;
      const hidden = before.length - head - (position === stretches.length - 1 ? 0 : context);
      return hidden > context
        ? [...pairs(0, head), hiddenRow(hidden, noun), ...pairs(head + hidden)]
        : pairs(0);
    }
    const unpaired = before.findIndex(
      (old, offset) => offset >= after.length || !isEdit(old, after[offset] ?? 0),
    );
    const edits = unpaired < 0 ? before.length : unpaired;
    return [
      ...pairs(0, edits),
      ...before.slice(edits).flatMap((old) => item(old, undefined)),
      ...after.slice(edits).flatMap((fresh) => item(undefined, fresh)),
    ];
  });
}
