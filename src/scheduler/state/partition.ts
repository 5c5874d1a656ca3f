import type { Node } from "../../api/generated/types.ts";

export const NO_CELL = -1;

/**
 * Sorts the rows of nodes into cells, which are small integers: the domains of a topology key, or nodes that are alike.
 * A row without a node, or whose node has no key, is in no cell.
 */
export class Partition {
  /** By row. */
  readonly cellOf: Int32Array;
  /** By cell. A cell of size 0 is unused. */
  readonly sizes: number[] = [];
  readonly #keyOf: (node: Node) => string | undefined;
  readonly #cells = new Map<string, number>();
  readonly #keys: string[] = [];
  readonly #samples: number[] = [];
  readonly #unused: number[] = [];
  #members = 0;

  constructor(nodes: readonly (Node | undefined)[], capacity: number, keyOf: (node: Node) => string | undefined) {
    this.#keyOf = keyOf;
    this.cellOf = new Int32Array(capacity).fill(NO_CELL);
    nodes.forEach((node, row) => void this.place(row, node));
  }

  /** Whether each node is alone in its cell, as with host names. */
  get isPerNode(): boolean {
    return this.#members === this.#cells.size;
  }

  at(row: number): number {
    return this.cellOf[row] ?? NO_CELL;
  }

  /** One row of a cell that is in use. */
  sampleOf(cell: number): number {
    const known = this.#samples[cell] ?? 0;
    if (this.cellOf[known] !== cell) this.#samples[cell] = this.cellOf.indexOf(cell);
    return this.#samples[cell] ?? 0;
  }

  cells(): Iterable<number> {
    return this.#cells.values();
  }

  place(row: number, node: Node | undefined): void {
    const old = this.at(row);
    const key = node && this.#keyOf(node);
    if (old !== NO_CELL) this.#resize(old, -1);
    const cell = key === undefined ? NO_CELL : (this.#cells.get(key) ?? this.#open(key, row));
    if (cell !== NO_CELL) this.#resize(cell, 1);
    this.cellOf[row] = cell;
  }

  #open(key: string, row: number): number {
    const cell = this.#unused.pop() ?? this.sizes.length;
    this.#cells.set(key, cell);
    this.#keys[cell] = key;
    this.#samples[cell] = row;
    return cell;
  }

  #resize(cell: number, delta: number): void {
    this.#members += delta;
    this.sizes[cell] = (this.sizes[cell] ?? 0) + delta;
    if (this.sizes[cell] !== 0) return;
    this.#cells.delete(this.#keys[cell] ?? "");
    this.#unused.push(cell);
  }
}
