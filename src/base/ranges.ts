import { bisect } from "./sorted-set.ts";

/** A set of whole numbers, kept as runs, so that finding the next member or the next gap costs no scan. */
export class Ranges {
  /** Ascending. A run starts at each even position, and ends just before the number that follows it. */
  readonly #edges: number[] = [];

  /** Reads `1,3-5`. */
  static parse(text = ""): Ranges {
    const ranges = new Ranges();
    for (const [, first, last = first] of text.matchAll(/(\d+)(?:-(\d+))?/g)) {
      const [from, to] = [Number(first), Number(last) + 1];
      if (to <= from || from < (ranges.#edges.at(-1) ?? 0)) continue;
      ranges.#toggleEdge(from);
      ranges.#toggleEdge(to);
    }
    return ranges;
  }

  get size(): number {
    return this.#edges.reduce((size, edge, at) => (at % 2 ? size + edge : size - edge), 0);
  }

  has(number: number): boolean {
    return this.#edgesUpTo(number) % 2 === 1;
  }

  set(number: number, present: boolean): void {
    if (this.has(number) === present) return;
    this.#toggleEdge(number);
    this.#toggleEdge(number + 1);
  }

  /** The least member from `from` on, or infinity. */
  next(from: number): number {
    const at = this.#edgesUpTo(from);
    return at % 2 ? from : (this.#edges[at] ?? Number.POSITIVE_INFINITY);
  }

  /** The least number from `from` on that is no member. */
  nextGap(from: number): number {
    const at = this.#edgesUpTo(from);
    return at % 2 ? (this.#edges[at] ?? from) : from;
  }

  /** The greatest member less than `bound`, or -1. */
  previous(bound: number): number {
    const at = this.#edgesUpTo(bound - 1);
    return at % 2 ? bound - 1 : (this.#edges[at - 1] ?? 0) - 1;
  }

  /** The members from `from` up to, but without, `to`. */
  between(from: number, to: number): number[] {
    const members: number[] = [];
    for (let member = this.next(from); member < to; member = this.next(member + 1)) members.push(member);
    return members;
  }

  /** As a Job's status writes indexes: `1,3-5,7,8`. */
  toString(): string {
    const runs = this.#edges.flatMap((from, at) => {
      const last = (this.#edges[at + 1] ?? 0) - 1;
      return at % 2 ? [] : last === from ? `${from}` : `${from}${last === from + 1 ? "," : "-"}${last}`;
    });
    return runs.join();
  }

  #edgesUpTo(number: number): number {
    return bisect(this.#edges.length, (at) => (this.#edges[at] ?? 0) <= number);
  }

  #toggleEdge(edge: number): void {
    const at = this.#edgesUpTo(edge);
    if (this.#edges[at - 1] === edge) this.#edges.splice(at - 1, 1);
    else this.#edges.splice(at, 0, edge);
  }
}
