import { typeOf } from "../../api/schema.ts";
import type { Schema } from "../../api/schema-types.ts";
import { isJsonObject, type JsonObject, jsonEqual, valueAt } from "../../base/json.ts";

/**
 * What `kubectl apply` makes of a live value: all that is `wanted`, and of the rest, what the `previous` manifest did not
 * have. So a field that was taken out of the manifest goes, and one that others set (replicas, an address) stays.
 * Without a schema, as for a custom resource, lists are replaced whole.
 */
export function mergeThreeWays(field: Schema | undefined, previous: unknown, wanted: unknown, live: unknown): unknown {
  const strategy = field?.["x-kubernetes-patch-strategy"] ?? "";
  if (field && Array.isArray(wanted) && Array.isArray(live) && strategy.includes("merge")) {
    return mergeLists(field, Array.isArray(previous) ? previous : [], wanted, live);
  }
  if (!isJsonObject(wanted) || !isJsonObject(live) || strategy === "replace") return wanted;
  // Of a selector, managed fields say only that it was set, as a whole.
  const isAtomic = field && (field["x-kubernetes-map-type"] ?? typeOf(field)["x-kubernetes-map-type"]) === "atomic";
  if (isAtomic && jsonEqual(previous, {})) return wanted;
  return mergeObjects(field, isJsonObject(previous) ? previous : {}, wanted, live, strategy.includes("retainKeys"));
}

function mergeObjects(
  field: Schema | undefined,
  previous: JsonObject,
  wanted: JsonObject,
  live: JsonObject,
  onlyWantedKeys: boolean,
): JsonObject {
  const properties = field && typeOf(field).properties;
  // kubectl's own annotation is in every manifest that it sends, so others' annotations never go with the last of ours.
  const given =
    "uid" in live && "creationTimestamp" in live ? { ...wanted, annotations: wanted.annotations ?? {} } : wanted;
  const kept = Object.entries(live).filter(([key]) => !onlyWantedKeys && valueAt(previous, [key]) === undefined);
  const merged = Object.entries(given)
    .filter(([, value]) => value !== undefined)
    .map(
      ([key, value]) =>
        [key, mergeThreeWays(properties?.[key], valueAt(previous, [key]), value, valueAt(live, [key]))] as const,
    );
  // A null in a manifest removes the field.
  return Object.fromEntries([...new Map([...kept, ...merged])].filter(([, value]) => value !== null));
}

function mergeLists(field: Schema, previous: unknown[], wanted: unknown[], live: unknown[]): unknown[] {
  const mergeKey = field["x-kubernetes-patch-merge-key"];
  const idOf = (item: unknown): unknown => (mergeKey ? valueAt(item, [mergeKey]) : item);
  // Items can share a key, as a port does that serves both TCP and UDP. Those pair up in their order.
  const take = (from: unknown[], like: unknown): unknown => {
    const at = from.findIndex((item) => idOf(item) === idOf(like));
    return at < 0 ? undefined : from.splice(at, 1)[0];
  };
  const [dropped, others] = [[...previous], [...live]];
  const strategy = field["x-kubernetes-patch-strategy"] ?? "";
  const itemField: Schema = { ...field.items, "x-kubernetes-patch-strategy": strategy };
  const merged = wanted.map((item) => mergeThreeWays(itemField, take(dropped, item), item, take(others, item)));
  for (const item of dropped) take(others, item);
  // An item that others added keeps its place, so that applying the same manifest again changes nothing.
  for (const item of others) merged.splice(live.indexOf(item), 0, item);
  return merged;
}
