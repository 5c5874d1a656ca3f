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
  #notes: Map<string, Note<Value>>;
  readonly #journal: Journal;
  #written = 0;
  /** Undoing puts a removed note back at the end of the map, and so out of its place. */
  #isShuffled = false;

  constructor(journal: Journal, from?: Notes<Value>) {
    this.#journal = journal;
    this.#notes = new Map();
    for (const [key, value] of from?.entries() ?? []) this.#notes.set(key, { value, place: this.#written++ });
  }

  get size(): number {
    return this.#notes.size;
  }

  get(key: string): Value | undefined {
    return this.#notes.get(key)?.value;
  }

  /** In the order in which they were made, whatever trials came between. */
  *entries(): IterableIterator<[string, Value]> {
    if (this.#isShuffled) this.#notes = new Map([...this.#notes].sort(([, a], [, b]) => a.place - b.place));
    this.#isShuffled = false;
    for (const [key, { value }] of this.#notes) yield [key, value];
  }

  /** `undefined` removes the note. */
  set(key: string, value: Value | undefined): void {
    const old = this.#notes.get(key);
    if (old?.value === value) return;
    this.#journal.undoSteps?.push(() => {
      this.#isShuffled ||= value === undefined;
      this.#write(key, old);
    });
    this.#write(key, value === undefined ? undefined : { value, place: old?.place ?? this.#written++ });
  }

  #write(key: string, note: Note<Value> | undefined): void {
    if (note) this.#notes.set(key, note);
    else this.#notes.delete(key);
  }
}

interface Note<Value> {
  readonly value: Value;
  readonly place: number;
}
