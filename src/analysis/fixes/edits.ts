import jsonPatch from "fast-json-patch";
import { isJsonObject, type JsonObject, type JsonPath, valueAt } from "../../base/json.ts";
import type { PatchStep } from "../findings/finding.ts";

/** A wish for a manifest. Unlike a step of a JSON Patch, it minds the parents that are missing or left empty. */
export type Edit =
  | { readonly set: JsonPath; readonly to: unknown }
  | { readonly append: JsonPath; readonly item: unknown }
  | { readonly remove: JsonPath }
  | { readonly move: JsonPath; readonly to: JsonPath };

export function pointerOf(path: JsonPath): string {
  return path.map((step) => `/${jsonPatch.escapePathComponent(`${step}`)}`).join("");
}

export function pathOf(pointer: string): string[] {
  return pointer.split("/").slice(1).map(jsonPatch.unescapePathComponent);
}

/** A patched copy. */
export function patched(json: JsonObject, patch: readonly PatchStep[]): JsonObject {
  return jsonPatch.applyPatch(json, structuredClone([...patch]), false, false).newDocument;
}

/** The patch library refuses these steps, which could reach JavaScript's prototypes. */
export function isPatchable(path: JsonPath): boolean {
  return !path.includes("__proto__") && !path.includes("prototype");
}

const pathsIn = (edit: Edit): JsonPath[] =>
  "move" in edit ? [edit.move, edit.to] : ["set" in edit ? edit.set : "remove" in edit ? edit.remove : edit.append];

/** The JSON Patch that makes these edits, one after the other. It is empty if they cannot be made. */
export function patchFor(json: JsonObject, edits: readonly Edit[]): PatchStep[] {
  const patch: PatchStep[] = [];
  if (!edits.flatMap(pathsIn).every(isPatchable)) return patch;
  for (const edit of edits) patch.push(...stepsFor(patch.length > 0 ? patched(json, patch) : json, edit));
  return patch;
}

/** Whether a list or a map stands at a path. */
const holds = (json: JsonObject, path: JsonPath): boolean => valueAt(json, path) instanceof Object;

function stepsFor(json: JsonObject, edit: Edit): PatchStep[] {
  if ("set" in edit) return [setting(json, edit.set, edit.to)];
  if ("remove" in edit) return valueAt(json, edit.remove) === undefined ? [] : [removal(json, edit.remove)];
  if ("append" in edit) {
    const list = valueAt(json, edit.append);
    if (!Array.isArray(list)) return [setting(json, edit.append, [edit.item])];
    return [{ op: "add", path: pointerOf([...edit.append, list.length]), value: edit.item }];
  }
  const parent = edit.to.slice(0, -1);
  const room = holds(json, parent) ? [] : [setting(json, parent, typeof edit.to.at(-1) === "number" ? [] : {})];
  return [...room, { op: "move", from: pointerOf(edit.move), path: pointerOf(edit.to) }];
}

function setting(json: JsonObject, path: JsonPath, value: unknown): PatchStep {
  const [parent, step = ""] = [path.slice(0, -1), path.at(-1)];
  if (!holds(json, parent)) return setting(json, parent, typeof step === "number" ? [value] : { [step]: value });
  return { op: valueAt(json, path) === undefined ? "add" : "replace", path: pointerOf(path), value };
}

/** Takes a parent that would be left empty along, short of `metadata` and `spec`. */
function removal(json: JsonObject, path: JsonPath): PatchStep {
  const parent = path.slice(0, -1);
  const holder = valueAt(json, parent);
  const isLast = (isJsonObject(holder) || Array.isArray(holder)) && Object.keys(holder).length === 1;
  return isLast && parent.length > 1 ? removal(json, parent) : { op: "remove", path: pointerOf(path) };
}
