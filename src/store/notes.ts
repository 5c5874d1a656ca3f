/** Names a set of notes and carries their type. Declare one as a constant, and open it with `store.notes(...)`. */
export interface NoteBook<Value> {
  readonly name: string;
  /** Never set: it only carries the type. */
  readonly valueType?: Value;
}

/** Collects the steps that undo a trial. Outside a trial there is nothing to collect. */
export interface Journal {
  undoSteps: (() => void)[] | undefined;
}

/**
 * What a controller must remember and no object says: a back-off, a recent recommendation, the next address.
 * Notes are forked and rolled back with the objects. Values are immutable, and a restart forgets them.
 */
export class Notes<Value> {
  readonly #values: Map<string, Value>;
  readonly #journal: Journal;

  constructor(journal: Journal, from?: Notes<Value>) {
    this.#journal = journal;
    this.#values = new Map(from?.entries());
  }

  get size(): number {
    return this.#values.size;
  }

  get(key: string): Value | undefined {
    return this.#values.get(key);
  }

  entries(): IterableIterator<[string, Value]> {
    return this.#values.entries();
  }

  /** `undefined` removes the note. */
  set(key: string, value: Value | undefined): void {
    const old = this.#values.get(key);
    if (old === value) return;
    this.#journal.undoSteps?.push(() => this.#write(key, old));
    this.#write(key, value);
  }

  #write(key: string, value: Value | undefined): void {
    if (value === undefined) this.#values.delete(key);
    else this.#values.set(key, value);
  }
}
