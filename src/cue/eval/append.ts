/**
 * The list with one more item. A `push` reserves room for sixteen more, and most lists here never have three, so
 * short ones are copied instead.
 */
export function append<T>(list: T[] | undefined, item: T): T[] {
  if (list === undefined || list.length === 0) return [item];
  if (list.length < 4) return list.toSpliced(list.length, 0, item);
  list.push(item);
  return list;
}
