/** The letters of generated names. There are no vowels, so no words appear. */
export const NAME_LETTERS = "bcdfghjklmnpqrstvwxz2456789";

const HEX_PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** A seeded random source (sfc32). It is predictable by design: never take a credential from it. */
export class Random {
  readonly #state = new Int32Array(4);

  constructor(seed: number) {
    this.#state.set([0x9e3779b9, seed / 2 ** 32, seed, 1]);
    for (let round = 0; round < 12; round++) this.#next();
  }

  /** A whole number from 0 up to, but without, `bound`. */
  below(bound: number): number {
    return Math.floor((this.#next() / 2 ** 32) * bound);
  }

  /** The five letters that follow a `generateName`. */
  nameSuffix(): string {
    let suffix = "";
    while (suffix.length < 5) suffix += NAME_LETTERS[this.below(NAME_LETTERS.length)];
    return suffix;
  }

  uuid(): string {
    const hex = (bits: number): string => `${HEX_PAIRS[(bits >>> 8) & 255]}${HEX_PAIRS[bits & 255]}`;
    const [a, b, c, d] = [this.#next(), this.#next(), this.#next(), this.#next()];
    const version = hex((b & 0x0fff) | 0x4000);
    const variant = hex((c & 0x3fff) | 0x8000);
    // Joining gives one flat string, where concatenation would keep every piece alive.
    return [hex(a) + hex(a >>> 16), hex(b >>> 16), version, variant, hex(c >>> 16) + hex(d) + hex(d >>> 16)].join("-");
  }

  save(): Int32Array {
    return this.#state.slice();
  }

  restore(saved: Int32Array): void {
    this.#state.set(saved);
  }

  #next(): number {
    const state = this.#state;
    const b = state[1] ?? 0;
    const c = state[2] ?? 0;
    const counter = state[3] ?? 0;
    const result = ((state[0] ?? 0) + b + counter) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    state[3] = counter + 1;
    return result >>> 0;
  }
}
