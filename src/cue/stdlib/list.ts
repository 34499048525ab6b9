import { add, aligned, compareNumbers, divide, multiply, subtract } from "../number/arithmetic.ts";
import { Decimal, narrowed, type Numeric } from "../number/decimal.ts";
import { BuiltinError, type Data, type Handle, isList, isStruct, kindOf } from "./builtin.ts";
import { definePackage, fail, func, limitSize, predicate, show, source, struct } from "./define.ts";
import {
  anyHandle,
  elements,
  elementsOf,
  int,
  listHandle,
  number,
  numbers,
  schema,
  strings,
} from "./parameters.ts";
import { compareStrings } from "./utf8.ts";

function concat(lists: readonly (readonly Handle[])[]): Handle[] {
  limitSize(
    lists.reduce((size, list) => size + list.length, 0),
    "elements",
  );
  return lists.flat();
}

function flatten(items: readonly Handle[], depth: number): readonly Handle[] {
  if (depth === 0) return items;
  return concat(
    items.map((item) => {
      const inner = item.elements();
      return inner ? flatten(inner, depth - 1) : [item];
    }),
  );
}

function checkIndex(index: number): number {
  return index < 0 ? fail("negative index") : index;
}

function nonEmpty(values: readonly Numeric[]): readonly Numeric[] {
  return values.length === 0 ? fail("empty list") : values;
}

function extreme(values: readonly Numeric[], direction: 1 | -1): Numeric {
  return narrowed(
    nonEmpty(values).reduce((best, next) => (compareNumbers(next, best) === direction ? next : best)),
  );
}

function range(start: Numeric, limit: Numeric, step: Numeric): Numeric[] {
  const direction = compareNumbers(step, 0n);
  if (direction === 0) fail("step must be non zero");
  if (compareNumbers(start, limit) === direction) {
    fail(
      direction > 0
        ? "end must be greater than start when step is positive"
        : "end must be less than start when step is negative",
    );
  }
  const [distance, stride] = aligned(subtract(limit, start), step);
  limitSize(distance / stride, "elements");
  const values: Numeric[] = [];
  for (let value = start; compareNumbers(limit, value) === direction; value = add(value, step)) {
    // Rounding can swallow a step, so the estimate above is not enough.
    limitSize(values.push(narrowed(value)), "elements");
  }
  return values;
}

function isLess(comparer: Handle, x: Handle, y: Handle): boolean {
  const less = comparer.apply(struct({ x, y }), "less");
  return typeof less === "boolean" ? less : fail(`cannot use a value of type ${kindOf(less)} as bool`);
}

/** A stable merge sort, since a comparer answers only "less" and each answer costs an evaluation. */
function sort(items: readonly Handle[], comparer: Handle): readonly Handle[] {
  if (items.length < 2) return items;
  const middle = items.length >> 1;
  const right = sort(items.slice(middle), comparer);
  const merged: Handle[] = [];
  let taken = 0;
  for (const item of sort(items.slice(0, middle), comparer)) {
    for (let next = right[taken]; next && isLess(comparer, next, item); next = right[++taken])
      merged.push(next);
    merged.push(item);
  }
  return merged.concat(right.slice(taken));
}

function isSorted<T>(items: readonly T[], less: (x: T, y: T) => boolean): boolean {
  return items.every((item, index) => {
    const next = items[index + 1];
    return next === undefined || !less(next, item);
  });
}

/** The same text for equal values, so that a long list needs no comparison of every pair. */
function fingerprint(value: Data): string {
  if (isList(value)) return `[${value.map(fingerprint).join()}]`;
  if (isStruct(value))
    return `{${[...value]
      .map(([label, field]) => show(label) + fingerprint(field))
      .sort()
      .join()}}`;
  return value instanceof Decimal ? String(Number(String(value))) : show(value);
}

function uniqueItems(items: readonly Handle[]): true | BuiltinError {
  const alike = new Map<string | undefined, Handle[]>();
  for (const [index, item] of items.entries()) {
    const data = item.dataIfConcrete();
    const key = data === undefined ? undefined : fingerprint(data);
    const earlier = alike.get(key) ?? [];
    const twin = earlier.find((other) => other.equals(item));
    alike.set(key, [...earlier, item]);
    if (!twin) continue;
    const what = data === undefined || isList(data) || isStruct(data) ? "values" : `value (${show(data)})`;
    const settled = data !== undefined && !item.isOpen() && !twin.isOpen();
    return new BuiltinError(
      `equal ${what} at position ${items.indexOf(twin)} and ${index}`,
      settled ? "conflict" : "incomplete",
    );
  }
  return true;
}

const ordering = (operator: string): string =>
  `{T: number | string, x: T, y: T, less: bool & x ${operator} y}`;

export const members = definePackage({
  Comparer: source("{T: _, x: T, y: T, less: bool}"),
  Ascending: source(ordering("<")),
  Descending: source(ordering(">")),
  Sort: func([elements, anyHandle], sort),
  SortStable: func([elements, anyHandle], sort),
  SortStrings: func([strings], (items) => items.toSorted(compareStrings)),
  IsSorted: predicate([elements, anyHandle], (items, by) => isSorted(items, (x, y) => isLess(by, x, y))),
  IsSortedStrings: predicate([strings], (items) => isSorted(items, (x, y) => compareStrings(x, y) < 0)),

  Concat: func([elements], (lists) => concat(lists.map(elementsOf))),
  Drop: func([elements, int], (items, count) => items.slice(checkIndex(count))),
  Take: func([elements, int], (items, count) => items.slice(0, checkIndex(count))),
  FlattenN: func([anyHandle, int], (list, depth) => flatten(elementsOf(list), depth)),
  Reverse: func([elements], (items) => items.toReversed()),
  Repeat: func([elements, int], (items, count) => {
    if (count < 0) fail("negative count");
    limitSize(items.length * count, "elements");
    return Array.from({ length: items.length && count }, () => items).flat();
  }),
  Slice: func([elements, int, int], (items, start, end) => {
    if (checkIndex(start) > end) fail(`invalid index: ${start} > ${end}`);
    return end > items.length ? fail("slice bounds out of range") : items.slice(start, end);
  }),

  MinItems: predicate([listHandle, int], (list, least) => {
    const { length } = elementsOf(list);
    if (length >= least) return true;
    const message = `len(list) < MinItems(${least}) (${length} < ${least})`;
    return new BuiltinError(message, list.isOpen() ? "incomplete" : "conflict");
  }),
  MaxItems: predicate(
    [elements, int],
    ({ length }, most) =>
      length <= most || new BuiltinError(`len(list) > MaxItems(${most}) (${length} > ${most})`),
  ),
  UniqueItems: predicate([elements], uniqueItems),
  Contains: predicate([elements, anyHandle], (items, wanted) => items.some((item) => item.equals(wanted))),
  MatchN: predicate([elements, schema, schema], (items, allowed, pattern) => {
    const count = items.filter((item) => pattern.mismatch(item, "required") === undefined).length;
    if (allowed.mismatch(BigInt(count), "required") === undefined) return true;
    return new BuiltinError(`number of matched elements is ${count}: does not satisfy ${String(allowed)}`);
  }),

  Avg: func([numbers], (values) => narrowed(divide(nonEmpty(values).reduce(add, 0n), BigInt(values.length)))),
  Max: func([numbers], (values) => extreme(values, 1)),
  Min: func([numbers], (values) => extreme(values, -1)),
  Product: func([numbers], (values) => narrowed(values.reduce(multiply, 1n))),
  Sum: func([numbers], (values) => narrowed(values.reduce(add, 0n))),
  Range: func([number, number, number], range),
});
