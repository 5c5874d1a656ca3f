const EMPTY: ReadonlySet<never> = new Set();

/** Sets of items under keys. An empty set takes no room. */
export class Shelves<Key, Item> {
  readonly #sets = new Map<Key, Set<Item>>();

  get size(): number {
    return this.#sets.size;
  }

  at(key: Key): ReadonlySet<Item> {
    return this.#sets.get(key) ?? EMPTY;
  }

  keys(): Iterable<Key> {
    return this.#sets.keys();
  }

  all(): Item[] {
    const items: Item[] = [];
    for (const set of this.#sets.values()) for (const item of set) items.push(item);
    return items;
  }

  /** Adds the item when `delta` is above zero, and removes it otherwise. */
  file(key: Key, item: Item, delta: number): void {
    const set = this.#sets.get(key);
    if (delta <= 0) {
      if (set?.delete(item) && set.size === 0) this.#sets.delete(key);
    } else if (set) set.add(item);
    else this.#sets.set(key, new Set<Item>().add(item));
  }
}

/** Adds to a count, and forgets a count of zero. */
export function addTo<Key>(counts: Map<Key, number>, key: Key, amount: number): void {
  const count = (counts.get(key) ?? 0) + amount;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}
