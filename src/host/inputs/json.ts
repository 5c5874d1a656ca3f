import { entryOf } from "../../base/collections.ts";
import type { JsonPath } from "../../base/json.ts";
import {
  endOfValue,
  JsonFault,
  type Member,
  membersAt,
  OPEN_LIST,
  OPEN_OBJECT,
  parseBetween,
  skipSpace,
} from "./json-outline.ts";
import type { Parsed } from "./parsed.ts";

export function startsLikeJson(bytes: Buffer): boolean {
  return bytes[skipSpace(bytes, 0)] === OPEN_OBJECT;
}

/**
 * Reads one JSON object or several in a row, and throws JsonFault. A List's items are parsed one by one, so a dump may be
 * longer than any string can be.
 */
export function parseJson(bytes: Buffer, lineAt: (offset: number) => number): Parsed[] {
  const outlines = new Map<number, readonly Member[]>();
  const outline = (start: number, endOf?: Parameters<typeof membersAt>[2]): ReturnType<typeof membersAt> => {
    const found = membersAt(bytes, start, endOf);
    outlines.set(start, found.members);
    return found;
  };
  const read = ({ start, end }: Member): unknown => outlines.get(start)?.map(read) ?? parseBetween(bytes, start, end);

  const offsetOf = (root: number, path: JsonPath): number => {
    let found = { at: root, start: root };
    for (const step of path) {
      const { start } = found;
      if (bytes[start] !== OPEN_OBJECT && bytes[start] !== OPEN_LIST) break;
      const members = entryOf(outlines, start, () => membersAt(bytes, start).members);
      const member = bytes[start] === OPEN_LIST ? members[Number(step)] : members.findLast(({ key }) => key === step);
      if (!member) break;
      found = member;
    }
    return found.at;
  };

  const documents: Parsed[] = [];
  for (let at = skipSpace(bytes, 0); at < bytes.length; ) {
    if (bytes[at] !== OPEN_OBJECT) throw new JsonFault("other text follows the JSON", at);
    const root = at;
    const { members, end } = outline(root, (start, key) =>
      key === "items" && bytes[start] === OPEN_LIST ? outline(start).end : endOfValue(bytes, start),
    );
    const value = Object.fromEntries(members.map((member) => [member.key, read(member)]));
    documents.push({ value, lineOf: (path) => lineAt(offsetOf(root, path)) });
    at = skipSpace(bytes, end);
  }
  return documents;
}
