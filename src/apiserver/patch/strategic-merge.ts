import { ApiError, badRequest } from "../../api/errors.ts";
import { typeOf } from "../../api/schema.ts";
import type { Schema } from "../../api/schema-types.ts";
import { compareText, distinct } from "../../base/collections.ts";
import { isJsonObject, type JsonObject, valueAt } from "../../base/json.ts";

const DIRECTIVE = "$patch";
const RETAIN_KEYS = "$retainKeys";
const SET_ORDER = "$setElementOrder/";
const DELETE_FROM_LIST = "$deleteFromPrimitiveList/";

/** Tells a list's items apart: by their merge key, or by themselves. */
type Identify = (item: unknown) => unknown;

/** Upstream reports most malformed patches as faults of its own. */
const malformed = (message: string): ApiError => new ApiError(500, "", message);

/** A merge patch that merges lists by the keys that the schema names, and obeys `$` directives. */
export function applyStrategicMerge(original: JsonObject, patch: JsonObject, schema: Schema): JsonObject {
  if (DIRECTIVE in patch) {
    const { [DIRECTIVE]: directive, ...replacement } = patch;
    if (directive === "replace") return replacement;
    if (directive === "delete") return {};
    throw unknownDirective(patch);
  }
  const fields = new Map(Object.entries(original));
  if (RETAIN_KEYS in patch) retainKeys(fields, patch);
  for (const [key, value] of Object.entries(patch)) {
    if (isDirective(key)) continue;
    const merged = value === null ? undefined : mergeValue(fields.get(key), value, fieldOf(schema, key));
    if (merged === undefined) fields.delete(key);
    else fields.set(key, merged);
  }
  for (const [key, items] of Object.entries(patch)) {
    if (!key.startsWith(SET_ORDER) && !key.startsWith(DELETE_FROM_LIST)) continue;
    if (!Array.isArray(items)) throw badRequest("invalid patch format of setElementOrder list");
    const name = key.slice(key.indexOf("/") + 1);
    const list = fields.get(name);
    if (!Array.isArray(list)) continue;
    const identify = identifierOf(fieldOf(schema, name));
    const former = formerOrder(listOrNone(original[name]), listOrNone(patch[name]), identify);
    if (key.startsWith(SET_ORDER)) fields.set(name, inOrder(list, items, former, identify));
    else fields.set(name, without(list, items, identify));
  }
  return Object.fromEntries(fields);
}

/** A value as Go's `%v` prints it, which is how upstream's messages quote a patch. */
export function goText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(goText).join(" ")}]`;
  if (!isJsonObject(value)) return value === null ? "<nil>" : `${value}`;
  const keys = Object.keys(value).sort(compareText);
  return `map[${keys.map((key) => `${key}:${goText(value[key])}`).join(" ")}]`;
}

const isDirective = (key: string): boolean =>
  key === RETAIN_KEYS || key.startsWith(SET_ORDER) || key.startsWith(DELETE_FROM_LIST);

const listOrNone = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

const isDeletion = (item: unknown): boolean => valueAt(item, [DIRECTIVE]) === "delete";

const unknownDirective = (patch: JsonObject): ApiError =>
  malformed(`unknown patch type: ${goText(patch[DIRECTIVE])} in map: ${goText(patch)}`);

function fieldOf(schema: Schema, key: string): Schema {
  const { properties = {}, additionalProperties } = typeOf(schema);
  const values = typeof additionalProperties === "object" ? additionalProperties : {};
  return (Object.hasOwn(properties, key) && properties[key]) || values;
}

function retainKeys(fields: Map<string, unknown>, patch: JsonObject): void {
  const listed = patch[RETAIN_KEYS];
  const retained = new Set(listOrNone(listed));
  const setsOthers = Object.keys(patch).some((key) => patch[key] !== null && !isDirective(key) && !retained.has(key));
  if (!Array.isArray(listed) || setsOthers) throw badRequest("invalid patch format of retainKeys");
  for (const key of fields.keys()) if (!retained.has(key)) fields.delete(key);
}

function mergeValue(original: unknown, patch: unknown, field: Schema): unknown {
  const strategy = field["x-kubernetes-patch-strategy"];
  if (isJsonObject(original) && isJsonObject(patch)) {
    return strategy === "replace" ? patch : applyStrategicMerge(original, patch, field);
  }
  if (!Array.isArray(original) || !Array.isArray(patch)) return asNewValue(patch);
  return strategy?.includes("merge") ? mergeList(original, patch, field) : patch;
}

/** With nothing to merge into, nulls and directives have nothing to act on. */
function asNewValue(patch: unknown): unknown {
  if (Array.isArray(patch)) return patch.map(asNewValue).filter((item) => item !== undefined);
  if (!isJsonObject(patch)) return patch;
  if (DIRECTIVE in patch) return undefined;
  const fields = Object.entries(patch).filter(([key, value]) => value !== null && !isDirective(key));
  return Object.fromEntries(fields.map(([key, value]) => [key, asNewValue(value)]));
}

function identifierOf(list: Schema): Identify {
  const key = list["x-kubernetes-patch-merge-key"];
  return (item) => (key ? valueAt(item, [key]) : item);
}

function mergeList(original: readonly unknown[], patch: readonly unknown[], field: Schema): unknown[] {
  const key = field["x-kubernetes-patch-merge-key"];
  const identify = identifierOf(field);
  if (!key) return inOrder(distinct([...original, ...patch]), patch, original, identify);
  if (!patch.every(isJsonObject)) throw malformed(`list element types are not identical: ${goText([original, patch])}`);

  const items = patch.filter((item) => !(DIRECTIVE in item));
  const unknown = patch.find((item) => DIRECTIVE in item && !isDeletion(item));
  if (unknown?.[DIRECTIVE] === "replace") return items;
  if (unknown) throw unknownDirective(unknown);
  const keyless = patch.find((item) => identify(item) === undefined);
  if (keyless) throw malformed(`map: ${goText(keyless)} does not contain declared merge key: ${key}`);

  const kept = without(original, patch.filter(isDeletion), identify);
  const merged = [...kept];
  const places = placesOf(merged, identify);
  for (const item of items) {
    const at = places.get(identify(item)) ?? merged.length;
    const existing = merged[at];
    merged[at] = isJsonObject(existing) ? applyStrategicMerge(existing, item, field.items ?? {}) : item;
    places.set(identify(item), at);
  }
  return inOrder(merged, items, kept, identify);
}

function without(list: readonly unknown[], unwanted: readonly unknown[], identify: Identify): unknown[] {
  const gone = new Set(unwanted.map(identify));
  return list.filter((item) => !gone.has(identify(item)));
}

/** Upstream edits the original list in place, so new items take up the room that deleted ones leave at its end. */
function formerOrder(original: readonly unknown[], patch: readonly unknown[], identify: Identify): unknown[] {
  const kept = without(original, patch.filter(isDeletion), identify);
  const added = without(patch, kept, identify).filter((item) => !isDeletion(item));
  return [...kept, ...added].slice(0, original.length);
}

/** Where each identity first stands. */
function placesOf(list: readonly unknown[], identify: Identify): Map<unknown, number> {
  return new Map(list.map((item, at) => [identify(item), at] as const).reverse());
}

/**
 * Items that `wanted` names take its order. Each of the others goes ahead of the next named item only if it stood
 * ahead of it in the original, so what a patch adds comes first.
 */
function inOrder(
  list: readonly unknown[],
  wanted: readonly unknown[],
  original: readonly unknown[],
  identify: Identify,
): unknown[] {
  const [wantedAt, originalAt] = [placesOf(wanted, identify), placesOf(original, identify)];
  const placeIn = (places: Map<unknown, number>, item: unknown): number => places.get(identify(item)) ?? Number.NaN;
  const named = list.filter((item) => wantedAt.has(identify(item)));
  const others = without(list, wanted, identify)
    .sort((a, b) => placeIn(originalAt, a) - placeIn(originalAt, b))
    .reverse();
  const ordered: unknown[] = [];
  for (const item of named.sort((a, b) => placeIn(wantedAt, a) - placeIn(wantedAt, b))) {
    while (others.length > 0 && placeIn(originalAt, others.at(-1)) < placeIn(originalAt, item)) {
      ordered.push(others.pop());
    }
    ordered.push(item);
  }
  return ordered.concat(others.reverse());
}
