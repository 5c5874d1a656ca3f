// A snapshot holds placeholders where the cluster had private values.
import { mapValues } from "../../base/collections.ts";
import { isJsonObject, valueAt } from "../../base/json.ts";

export const placeholder = (number: number): string => `<redacted ${number}>`;

const isPlaceholder = (value: unknown): boolean => typeof value === "string" && /^<redacted \d+>$/.test(value);

/** An update, with the placeholders of the object that it changes: what cannot be compared counts as unchanged. */
export function keepingPlaceholders(updated: unknown, live: unknown): unknown {
  if (updated === live) return updated;
  if (typeof updated === "string") return isPlaceholder(live) ? live : updated;
  if (isJsonObject(updated))
    return isJsonObject(live)
      ? mapValues(updated, (value, key) => keepingPlaceholders(value, valueAt(live, [key])))
      : updated;
  if (!Array.isArray(updated) || !Array.isArray(live)) return updated;
  if (live.length > 0 && live.every(isPlaceholder)) return live;
  return updated.map((item, at) => {
    const name = valueAt(item, ["name"]);
    const isNamesake = (other: unknown): boolean => valueAt(other, ["name"]) === name;
    return keepingPlaceholders(item, isNamesake(live[at]) ? live[at] : live.find(isNamesake));
  });
}
