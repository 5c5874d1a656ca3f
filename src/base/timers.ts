import { Heap } from "./heap.ts";

interface Timer {
  readonly key: string;
  readonly at: number;
}

/** At most one wake-up time for each key. */
export class Timers {
  /** The truth. The heap may also hold timers that were replaced; they are skipped when they surface. */
  #current = new Map<string, Timer>();
  readonly #heap = new Heap<Timer>((a, b) => a.at < b.at || (a.at === b.at && a.key < b.key));

  /** Replaces the key's time; `undefined` cancels it. */
  set(key: string, at: number | undefined): void {
    if (at === undefined) {
      if (this.#current.size > 0) this.#current.delete(key);
    } else if (this.#current.get(key)?.at !== at) {
      const timer = { key, at };
      this.#current.set(key, timer);
      this.#heap.push(timer);
      if (this.#heap.size > 2 * this.#current.size + 64) this.#rebuild();
    }
  }

  /** The earliest time, or infinity. */
  next(): number {
    for (let timer = this.#heap.peek(); timer; timer = this.#heap.peek()) {
      if (this.#current.get(timer.key) === timer) return timer.at;
      this.#heap.pop();
    }
    return Number.POSITIVE_INFINITY;
  }

  /** Removes the timers that are due, and adds their keys to `due`. */
  fire(now: number, due: Set<string>): void {
    while (this.next() <= now) {
      const key = this.#heap.pop()?.key ?? "";
      this.#current.delete(key);
      due.add(key);
    }
  }

  save(): SavedTimers {
    return new Map(this.#current);
  }

  restore(saved: SavedTimers): void {
    this.#current = new Map(saved);
    this.#rebuild();
  }

  #rebuild(): void {
    this.#heap.clear();
    for (const timer of this.#current.values()) this.#heap.push(timer);
  }
}

export type SavedTimers = ReadonlyMap<string, Timer>;
