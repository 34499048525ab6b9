/**
 * The list with one more item. A `push` reserves room for sixteen more, and most lists here never have three, so
 * short ones are copied instead.
 */
export function append<T>(list: T[] | undefined, item: T): T[] {
  if (list === undefined || list.length === 0) return [item];
  if (list.length === 1) return [list[0] as T, item];
  if (list.length === 2) return [list[0] as T, list[1] as T, item];
  list.push(item);
  return list;
}

/**
 * The same for a list that is soon dropped. V8 places what one literal makes among the old objects once most of it
 * lasts, and there a dropped list would keep its items alive.
 */
export function appendBriefly<T>(list: T[] | undefined, item: T): T[] {
  if (list === undefined || list.length === 0) return [item];
  list.push(item);
  return list;
}
