import { type KubeObject, keyOf } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import { entryOf } from "../base/collections.ts";
import type { Change, Store } from "../store/store.ts";

/** For each resource. */
const BUDGET_BYTES = 32 * 2 ** 20;
/** About what a controller's write keeps alive: the rest of the object is shared with its other versions. */
const BYTES_A_CHANGE = 1024;

interface Log {
  readonly changes: Change[];
  readonly weights: number[];
  bytes: number;
  /** Every change after this revision is here. */
  completeAfter: number;
}

/** The latest changes of each resource, from which watches resume and lists look back. */
export class History {
  readonly #store: Store;
  readonly #logs = new Map<string, Log>();
  readonly #firstRevision: number;
  readonly #budget: number;
  readonly close: () => void;

  constructor(store: Store, budgetBytes = BUDGET_BYTES) {
    this.#store = store;
    this.#firstRevision = store.revision;
    this.#budget = budgetBytes;
    this.close = store.follow((change) => {
      const { changes, weights } = this.#logOf(change.resource);
      changes.push(change);
      weights.push(0);
      this.charge(change.resource, BYTES_A_CHANGE);
    });
  }

  /** Adds to the weight of a resource's latest change: a client's write holds on to what it sent. */
  charge(resource: Resource, bytes: number): void {
    const log = this.#logOf(resource);
    const latest = log.weights.pop();
    if (latest === undefined) return;
    log.weights.push(latest + bytes);
    log.bytes += bytes;
    if (log.bytes <= this.#budget) return;
    // A quarter goes at once, so that the arrays seldom move.
    let count = 0;
    while (log.bytes > this.#budget * 0.75 && count < log.weights.length) log.bytes -= log.weights[count++] ?? 0;
    log.weights.splice(0, count);
    log.completeAfter = log.changes.splice(0, count).at(-1)?.revision ?? log.completeAfter;
  }

  /** The oldest revision from which a resource can be followed. */
  oldest(resource: Resource): number {
    return this.#logOf(resource).completeAfter;
  }

  /** The revision since which a resource has not changed. */
  latest(resource: Resource): number {
    const { changes, completeAfter } = this.#logOf(resource);
    return changes.at(-1)?.revision ?? completeAfter;
  }

  /** Oldest first. They are complete only if `revision` is not below `oldest`. */
  changesAfter(resource: Resource, revision: number, most = Number.POSITIVE_INFINITY): Change[] {
    const { changes } = this.#logOf(resource);
    const first = firstWhere(changes, (change) => change.revision > revision);
    return changes.slice(first, first + most);
  }

  /** The objects as they were at a revision that is not below `oldest`. */
  listAt(resource: Resource, namespace: string | undefined, revision: number): KubeObject[] {
    const then = new Map<string, KubeObject | undefined>();
    for (const { before, after } of this.changesAfter(resource, revision).reverse()) {
      const { metadata } = before ?? after ?? {};
      if (metadata && (!namespace || metadata.namespace === namespace)) then.set(keyOf(metadata), before);
    }
    const now = this.#store.list(resource, namespace);
    if (then.size === 0) return now;
    const unchanged = now.filter(({ metadata }) => !then.has(keyOf(metadata)));
    return unchanged.concat([...then.values()].filter((object) => object !== undefined));
  }

  #logOf({ id }: Resource): Log {
    return entryOf(this.#logs, id, () => ({ changes: [], weights: [], bytes: 0, completeAfter: this.#firstRevision }));
  }
}

/** Binary search in a list where `holds` is false up to some place, and true from there on. */
export function firstWhere<Item>(items: readonly Item[], holds: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const item = items[middle];
    if (item !== undefined && holds(item)) high = middle;
    else low = middle + 1;
  }
  return low;
}
