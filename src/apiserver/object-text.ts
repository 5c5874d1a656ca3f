import type { KubeObject } from "../api/object.ts";

/** In characters. The text of every object would take more memory than the objects, which share their branches. */
const GENERATION_SIZE = 4 * 2 ** 20;

let [recent, earlier] = [new WeakMap<KubeObject, string>(), new WeakMap<KubeObject, string>()];
let room = GENERATION_SIZE;

/** An object's JSON. That of recent ones is kept: one write goes to its sender, to the disk and to watchers. */
export function textOf(object: KubeObject): string {
  const known = recent.get(object);
  if (known !== undefined) return known;
  const text = earlier.get(object) ?? JSON.stringify(object);
  room -= text.length;
  if (room < 0) [recent, earlier, room] = [new WeakMap(), recent, GENERATION_SIZE];
  recent.set(object, text);
  return text;
}
