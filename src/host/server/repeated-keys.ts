import type { JsonPath } from "../../base/json.ts";
import { endOfValue, membersAt, OPEN_LIST, OPEN_OBJECT, skipSpace } from "../inputs/json-outline.ts";

/** Where a JSON text gives a key twice. The parser keeps the last value and says nothing. */
export function repeatedKeys(bytes: Buffer, parsed: unknown): JsonPath[] {
  // Most clients write compact JSON, and then a text that lost nothing comes back at its own length.
  if (Buffer.byteLength(JSON.stringify(parsed)) === bytes.length) return [];
  const repeated: JsonPath[] = [];
  const walk = (start: number, path: JsonPath): number => {
    if (bytes[start] !== OPEN_OBJECT && bytes[start] !== OPEN_LIST) return endOfValue(bytes, start);
    const seen = new Set<string | number>();
    return membersAt(bytes, start, (at, key) => {
      if (seen.has(key)) repeated.push([...path, key]);
      seen.add(key);
      return walk(at, [...path, key]);
    }).end;
  };
  walk(skipSpace(bytes, 0), []);
  return repeated;
}
