import type { Resident } from "./resident.ts";

/** A resident came (1) or went (-1), or a nominee did either (0). */
export interface Move {
  readonly resident: Resident;
  readonly delta: -1 | 0 | 1;
}

const KEPT_MOVES = 2048;

/** The latest moves. What was worked out earlier catches up by reading on from where it stopped. */
export class ChangeLog {
  #moves: Move[] = [];
  #start = 0;

  get end(): number {
    return this.#start + this.#moves.length;
  }

  add(resident: Resident, delta: Move["delta"]): void {
    if (this.#moves.push({ resident, delta }) < 2 * KEPT_MOVES) return;
    this.#moves = this.#moves.slice(KEPT_MOVES);
    this.#start += KEPT_MOVES;
  }

  /** Nothing when there are more than `most`, or the log has dropped some: starting afresh is then the way. */
  since(position: number, most = KEPT_MOVES): readonly Move[] | undefined {
    return position < this.#start || this.end - position > most ? undefined : this.#moves.slice(position - this.#start);
  }
}
