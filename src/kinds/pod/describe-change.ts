import { formatPath } from "../../api/decode.ts";
import { distinct } from "../../base/collections.ts";
import { type JsonPath, jsonEqual, valueAt } from "../../base/json.ts";

const MOST_LINES = 10;

function changedPaths(before: unknown, after: unknown, path: JsonPath): JsonPath[] {
  if (jsonEqual(before, after)) return [];
  if (!(before instanceof Object && after instanceof Object)) return [path];
  return distinct([...Object.keys(before), ...Object.keys(after)]).flatMap((key) =>
    changedPaths(valueAt(before, [key]), valueAt(after, [key]), [...path, Array.isArray(after) ? Number(key) : key]),
  );
}

/** Upstream prints a diff here. Berth names the fields only, because the message reaches reports and values may be secret. */
export function describeChange(before: unknown, after: unknown): string {
  const paths = changedPaths(before, after, ["spec"]).slice(0, MOST_LINES);
  return paths.map((path) => `  changed: ${formatPath(path)}`).join("\n");
}
