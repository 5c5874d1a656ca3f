export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

/** A time as the API writes it: RFC 3339, in whole seconds. */
export function timestampOf(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, -5)}Z`;
}

/** The cluster's time. It moves only when its owner sets it: with the wall clock, or from timer to timer. */
export class Clock {
  /** Milliseconds since the epoch. */
  now: number;
  #stampedSecond = Number.NaN;
  #stamp = "";

  constructor(now: number) {
    this.now = now;
  }

  /** Everything stamped within one second shares one string. */
  timestamp(): string {
    const second = Math.floor(this.now / SECOND);
    if (second !== this.#stampedSecond) {
      this.#stampedSecond = second;
      this.#stamp = timestampOf(this.now);
    }
    return this.#stamp;
  }
}
