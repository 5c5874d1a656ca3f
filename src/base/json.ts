export type JsonObject = Readonly<Record<string, unknown>>;

/** A way into a JSON value: field names and list positions. */
export type JsonPath = readonly (string | number)[];

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Equality as the wire sees it: field order is nothing, and `undefined` is absence. Shared branches cost nothing. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => jsonEqual(item, b[at]));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  for (const key in a) if (!jsonEqual(a[key], b[key])) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** `next`, with each branch that equals the one in `previous` replaced by it, so that caches by identity still hit. */
export function shareBranches<T>(next: T, previous: unknown): T;
export function shareBranches(next: unknown, previous: unknown): unknown {
  if (next === previous) return next;
  if (Array.isArray(next) && Array.isArray(previous)) {
    const items = next.map((item, at) => shareBranches(item, previous[at]));
    return items.length === previous.length && items.every((item, at) => item === previous[at]) ? previous : items;
  }
  if (!isJsonObject(next) || !isJsonObject(previous)) return next;
  const fields = Object.entries(next).map(([key, value]) => [key, shareBranches(value, previous[key])] as const);
  const same =
    fields.every(([key, value]) => value === previous[key]) &&
    Object.keys(previous).every((key) => previous[key] === undefined || Object.hasOwn(next, key));
  return same ? previous : Object.fromEntries(fields);
}

/** JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, each) =>
    isJsonObject(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each,
  );
}

export function valueAt(value: unknown, path: JsonPath): unknown {
  let found = value;
  for (const step of path) {
    if (Array.isArray(found)) found = found[Number(step)];
    else found = isJsonObject(found) && Object.hasOwn(found, step) ? found[step] : undefined;
  }
  return found;
}
