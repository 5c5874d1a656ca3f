import { DecodeError, decode, formatPath } from "../../api/decode.ts";
import { isJsonObject, type JsonPath, valueAt } from "../../base/json.ts";
import { UserError } from "../../base/user-error.ts";

/** A value in a configuration that nobody has checked yet. Each way to read it refuses what does not fit. */
export class Field {
  readonly #value: unknown;
  readonly #path: JsonPath;

  constructor(value: unknown, path: JsonPath = []) {
    this.#value = value ?? undefined;
    this.#path = path;
  }

  get isSet(): boolean {
    return this.#value !== undefined;
  }

  refuse(why: string, below: JsonPath = []): never {
    throw new UserError(`${formatPath([...this.#path, ...below]) || "the configuration"}: ${why}`);
  }

  /** The fields of a mapping, which may have no others. An absent mapping is an empty one. */
  fields<Name extends string>(...names: Name[]): Record<Name, Field> {
    const value = this.#value ?? {};
    if (!isJsonObject(value)) this.refuse("must be a mapping");
    const unknown = Object.keys(value).find((key) => !names.some((name) => name === key));
    if (unknown !== undefined) this.refuse(`unknown field; the known ones are ${names.join(", ")}`, [unknown]);
    return Object.fromEntries(names.map((name) => [name, this.at(name)])) as Record<Name, Field>;
  }

  at(name: string): Field {
    return new Field(valueAt(this.#value, [name]), [...this.#path, name]);
  }

  items(): Field[] {
    const value = this.#value ?? [];
    if (!Array.isArray(value)) this.refuse("must be a list");
    return value.map((item, at) => new Field(item, [...this.#path, at]));
  }

  text(fallback?: string): string {
    const value = this.#value ?? fallback;
    return typeof value === "string" && value !== "" ? value : this.refuse("must be a name");
  }

  oneOf<Choice extends string>(choices: readonly Choice[], fallback?: Choice): Choice {
    const value = this.#value ?? fallback;
    return choices.find((choice) => choice === value) ?? this.refuse(`must be ${choices.join(" or ")}`);
  }

  integer(least: number, most: number, fallback: number): number {
    const value = this.#value ?? fallback;
    const fits = typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
    return fits ? value : this.refuse(`must be a whole number from ${least} to ${most}`);
  }

  flag(): boolean {
    const value = this.#value ?? false;
    return typeof value === "boolean" ? value : this.refuse("must be true or false");
  }

  /** As a type of Kubernetes' API. */
  decoded<T>(schemaName: string): T {
    try {
      const { value, unknownFields } = decode<T>(schemaName, this.#value);
      return unknownFields[0] ? this.refuse("unknown field", unknownFields[0]) : value;
    } catch (error) {
      if (error instanceof DecodeError) this.refuse(error.message, error.path);
      throw error;
    }
  }
}
