const LONGEST_RUN = 256;

/** The first position, from 0 to `length`, at which `isBefore` no longer holds. */
export function bisect(length: number, isBefore: (at: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Items in order, with cheap changes anywhere. Items that compare as equal are the same item. */
export class SortedSet<T> {
  /** Short sorted runs, none empty, so that a change moves few items. */
  readonly #runs: T[][] = [];
  readonly #compare: (a: T, b: T) => number;
  #size = 0;

  constructor(compare: (a: T, b: T) => number) {
    this.#compare = compare;
  }

  get size(): number {
    return this.#size;
  }

  get first(): T | undefined {
    return this.#runs[0]?.[0];
  }

  /** Puts an item in, or takes it out. */
  set(item: T, present: boolean): void {
    const runs = this.#runs;
    const isBefore = (other: T | undefined): boolean => other !== undefined && this.#compare(other, item) < 0;
    const runAt = bisect(runs.length - 1, (at) => isBefore(runs[at]?.at(-1)));
    const run = runs[runAt] ?? [];
    const at = bisect(run.length, (each) => isBefore(run[each]));
    const found = run[at];
    if ((found !== undefined && this.#compare(found, item) === 0) === present) return;
    this.#size += present ? 1 : -1;
    if (present) run.splice(at, 0, item);
    else run.splice(at, 1);
    if (run.length === 0) runs.splice(runAt, 1);
    else if (run.length > LONGEST_RUN) runs.splice(runAt + 1, 0, run.splice(LONGEST_RUN / 2));
    else runs[runAt] = run;
  }

  /** The first items, as a list that later changes leave alone. It ends before the first item that fails `holds`. */
  take(most = Number.POSITIVE_INFINITY, holds?: (item: T) => boolean): T[] {
    const items: T[] = [];
    for (const run of this.#runs) {
      for (const item of run) {
        if (items.length >= most || holds?.(item) === false) return items;
        items.push(item);
      }
    }
    return items;
  }
}
