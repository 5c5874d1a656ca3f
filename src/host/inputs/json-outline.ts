// Finds where JSON values start and end, without reading them. It trusts the syntax: JSON.parse is what checks it.
import { LIMITS } from "../../base/limits.ts";

const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [0x22, 0x5c, 0x2c, 0x3a, 0x20];
export const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Text that is not JSON, or that is past a limit. */
export class JsonFault extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** A field of an object or an item of a list, by its offsets. */
export interface Member {
  readonly key: string | number;
  /** Where the field's name starts. */
  readonly at: number;
  readonly start: number;
  readonly end: number;
}

const cutShort = (bytes: Buffer): JsonFault =>
  new JsonFault("the JSON ends in the middle of a value", bytes.length - 1);

export function skipSpace(bytes: Buffer, from: number): number {
  let at = from;
  while ((bytes[at] ?? QUOTE) <= SPACE) at++;
  return at;
}

function endOfString(bytes: Buffer, start: number): number {
  for (let at = start + 1; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) return at + 1;
    if (byte === BACKSLASH) at++;
  }
  throw cutShort(bytes);
}

export function endOfValue(bytes: Buffer, start: number): number {
  let depth = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === SPACE) continue;
    if (byte === QUOTE) {
      at = endOfString(bytes, at) - 1;
      if (depth === 0) return at + 1;
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (++depth > LIMITS.nestingDepth) throw new JsonFault(`nesting is deeper than ${LIMITS.nestingDepth}`, at);
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      if (--depth <= 0) return at + 1 + depth;
    } else if (depth === 0 && byte === COMMA) return at;
  }
  throw cutShort(bytes);
}

/** The members of the object or list at `start`, and its end. `endOf` finds the end of each member's value. */
export function membersAt(
  bytes: Buffer,
  start: number,
  endOf: (start: number, key: string | number) => number = (at) => endOfValue(bytes, at),
): { members: Member[]; end: number } {
  const isObject = bytes[start] === OPEN_OBJECT;
  const expect = (at: number, byte: number): number => {
    if (at >= bytes.length) throw cutShort(bytes);
    if (bytes[at] !== byte) throw new JsonFault(`the JSON lacks a ${String.fromCharCode(byte)} here`, at);
    return skipSpace(bytes, at + 1);
  };
  const members: Member[] = [];
  let at = skipSpace(bytes, start + 1);
  while (bytes[at] !== (isObject ? CLOSE_OBJECT : CLOSE_LIST)) {
    if (members.length > 0) at = expect(at, COMMA);
    let [key, value]: [string | number, number] = [members.length, at];
    if (isObject) {
      expect(at, QUOTE);
      const keyEnd = endOfString(bytes, at);
      key = String(parseBetween(bytes, at, keyEnd));
      value = expect(skipSpace(bytes, keyEnd), COLON);
    }
    const end = endOf(value, key);
    members.push({ key, at, start: value, end });
    at = skipSpace(bytes, end);
  }
  return { members, end: at + 1 };
}

export function parseBetween(bytes: Buffer, start: number, end: number): unknown {
  if (end - start > LIMITS.yamlDocumentBytes) throw new JsonFault("one object is larger than 500 MB", start);
  const text = bytes.toString("utf8", start, end);
  try {
    return JSON.parse(text);
  } catch (error) {
    // Only the engine's messages that give a position are free of quoted text.
    const [, cause = "unexpected text", position] =
      /^([^"]*?)(?: in JSON)? at position (\d+)/.exec((error as Error).message) ?? [];
    const offset = start + Buffer.byteLength(text.slice(0, Number(position ?? 0)));
    throw new JsonFault(`this is not valid JSON: ${cause[0]?.toLowerCase()}${cause.slice(1)}`, offset);
  }
}
