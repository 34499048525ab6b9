/** A `Map` or a `WeakMap`. */
interface Entries<Key, Entry> {
  get(key: Key): Entry | undefined;
  set(key: Key, entry: Entry): unknown;
}

/** The entry for `key`, which is made on first use. */
export function remembered<Key, Entry>(entries: Entries<Key, Entry>, key: Key, make: () => Entry): Entry {
  let entry = entries.get(key);
  if (entry === undefined) {
    entry = make();
    entries.set(key, entry);
  }
  return entry;
}
