import type { KubeObject, Name } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import { entryOf } from "../base/collections.ts";

/** Files a resource's objects under keys. A store builds an index at its first use, and keeps it up from then on. */
export interface Index<T extends KubeObject> {
  readonly resource: Resource<T>;
  /** Must depend on the object alone. Returning the same string or array for an unchanged object skips all work. */
  keysOf(object: T): string | readonly string[] | undefined;
}

/** Told of each write, at once: `before` is absent for a new object, and `after` for a removed one. It must not write. */
export type Listener<T> = (before: T | undefined, after: T | undefined) => void;

/** Indexes hold rows, not objects, so a write that keeps an object's keys touches no index. */
interface Row<T> {
  object: T;
  /** The revision at which the object came. Reads go by it, so that undoing a removal does not change their order. */
  readonly since: number;
}

/** Rows are nearly always in order already. */
function objectsOf<T>(rows: ReadonlySet<Row<T>> | ReadonlyMap<string, Row<T>> | readonly Row<T>[] = []): T[] {
  const objects: T[] = [];
  let latest = 0;
  for (const row of rows.values()) {
    if (row.since < latest) return objectsOf([...rows.values()].sort((a, b) => a.since - b.since));
    latest = row.since;
    objects.push(row.object);
  }
  return objects;
}

type Shelves<T> = Map<string, Set<Row<T>>>;

/** The objects of one resource, with their indexes and listeners. */
export class Table<T extends KubeObject> {
  readonly resource: Resource<T>;
  /** State derived from the objects: told of every write, and of its undoing. */
  readonly observers: Listener<T>[] = [];
  /** Reactions: told of every write, but not of its undoing. */
  readonly triggers: Listener<T>[] = [];
  readonly #namespaces = new Map<string, Map<string, Row<T>>>();
  readonly #indexes: { readonly index: Index<T>; readonly shelves: Shelves<T> }[] = [];
  #size = 0;

  constructor(resource: Resource<T>) {
    this.resource = resource;
  }

  get({ namespace = "", name }: Name): T | undefined {
    return this.#namespaces.get(namespace)?.get(name)?.object;
  }

  list(namespace?: string): T[] {
    if (namespace !== undefined) return objectsOf(this.#namespaces.get(namespace));
    const objects: T[] = [];
    for (const each of [...this.#namespaces.keys()].sort()) for (const object of this.list(each)) objects.push(object);
    return objects;
  }

  lookup(index: Index<T>, key: string): T[] {
    return objectsOf(this.shelf(index, key));
  }

  since({ namespace = "", name }: Name): number | undefined {
    return this.#namespaces.get(namespace)?.get(name)?.since;
  }

  count(namespace?: string): number {
    return namespace === undefined ? this.#size : (this.#namespaces.get(namespace)?.size ?? 0);
  }

  shelf(index: Index<T>, key: string): ReadonlySet<Readonly<Row<T>>> | undefined {
    for (const built of this.#indexes) if (built.index === index) return built.shelves.get(key);
    const shelves: Shelves<T> = new Map();
    for (const rows of this.#namespaces.values()) {
      for (const row of rows.values()) refile(shelves, row, undefined, index.keysOf(row.object));
    }
    this.#indexes.push({ index, shelves });
    return shelves.get(key);
  }

  /** Stores an object, or removes what has that name, and returns what was there. */
  set({ namespace = "", name }: Name, after: T | undefined, since = 0): T | undefined {
    const rows = entryOf(this.#namespaces, namespace, newRows<T>);
    const known = rows.get(name);
    const before = known?.object;
    const row = known ?? (after && { object: after, since });
    if (after && row) row.object = after;
    if (!known && row) rows.set(name, row);
    if (!after) rows.delete(name);
    if (rows.size === 0) this.#namespaces.delete(namespace);
    if (!row) return undefined;

    this.#size += (after ? 1 : 0) - (before ? 1 : 0);
    for (const { index, shelves } of this.#indexes) {
      refile(shelves, row, before && index.keysOf(before), after && index.keysOf(after));
    }
    for (const observer of this.observers) observer(before, after);
    return before;
  }
}

const newRows = <T>(): Map<string, Row<T>> => new Map();
const newShelf = <T>(): Set<Row<T>> => new Set();

type Keys = ReturnType<Index<KubeObject>["keysOf"]>;

const NO_KEYS: readonly string[] = [];
const listed = (keys: Keys): readonly string[] => (typeof keys === "string" ? [keys] : (keys ?? NO_KEYS));

function refile<T>(shelves: Shelves<T>, row: Row<T>, from: Keys, to: Keys): void {
  if (from === to) return;
  const kept = listed(to);
  for (const key of listed(from)) {
    if (kept.includes(key)) continue;
    const shelf = shelves.get(key);
    if (shelf?.delete(row) && shelf.size === 0) shelves.delete(key);
  }
  for (const key of kept) entryOf(shelves, key, newShelf<T>).add(row);
}
