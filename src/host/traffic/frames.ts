/** Cuts a stream of bytes into frames, each of which begins with a head that says how long its body is. */
export class FrameCutter {
  readonly #headBytes: number;
  readonly #bodyBytes: (frame: Buffer) => number;
  #held: Buffer = Buffer.alloc(0);

  constructor(headBytes: number, bodyBytes: (frame: Buffer) => number) {
    this.#headBytes = headBytes;
    this.#bodyBytes = bodyBytes;
  }

  /** The frames that a chunk completes. */
  *cut(chunk: Buffer): Generator<{ readonly head: Buffer; readonly body: Buffer }> {
    this.#held = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    for (let bytes = this.#held; bytes.length >= this.#headBytes; bytes = this.#held) {
      const end = this.#headBytes + this.#bodyBytes(bytes);
      if (bytes.length < end) return;
      this.#held = bytes.subarray(end);
      yield { head: bytes.subarray(0, this.#headBytes), body: bytes.subarray(this.#headBytes, end) };
    }
  }
}
