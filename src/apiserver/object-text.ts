import type { KubeObject } from "../api/object.ts";
import { nullFillerOf } from "./nulls.ts";

/** In characters. The text of every object would take more memory than the objects, which share their branches. */
const GENERATION_SIZE = 4 * 2 ** 20;

type Printer = (object: KubeObject) => string;

/** The texts of recent objects are kept: one write goes to its sender, to the disk and to watchers. */
class RecentTexts {
  #recent = new WeakMap<KubeObject, string>();
  #earlier = new WeakMap<KubeObject, string>();
  #room = GENERATION_SIZE;

  get(object: KubeObject, print: Printer): string {
    const known = this.#recent.get(object);
    if (known !== undefined) return known;
    const text = this.#earlier.get(object) ?? print(object);
    this.#room -= text.length;
    if (this.#room < 0) [this.#recent, this.#earlier, this.#room] = [new WeakMap(), this.#recent, GENERATION_SIZE];
    this.#recent.set(object, text);
    return text;
  }
}

const [stored, sent] = [new RecentTexts(), new RecentTexts()];

/** An object's JSON, as it is stored. */
export const textOf: Printer = (object) => stored.get(object, JSON.stringify);

/** Gives the JSON that clients get for objects of a built-in type or, without one, for custom resources. */
export function wirePrinterOf(schemaName: string | undefined): Printer {
  const withNulls = schemaName && nullFillerOf(schemaName);
  if (!withNulls) return textOf;
  const print: Printer = (object) => {
    const filled = withNulls(object);
    return filled === object ? textOf(object) : JSON.stringify(filled);
  };
  return (object) => sent.get(object, print);
}
