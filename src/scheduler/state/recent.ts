/** A cache that drops what was used longest ago. */
export class Recent<Value> {
  readonly #values = new Map<string, Value>();
  readonly #most: number;

  constructor(most: number) {
    this.#most = most;
  }

  /** `renew` is given what is kept under the key, and returns what to keep. */
  use(key: string, renew: (kept: Value | undefined) => Value): Value {
    const value = renew(this.#values.get(key));
    this.#values.delete(key);
    this.#values.set(key, value);
    if (this.#values.size > this.#most) this.#values.delete(this.#values.keys().next().value ?? key);
    return value;
  }

  values(): Iterable<Value> {
    return this.#values.values();
  }

  clear(): void {
    this.#values.clear();
  }
}
