import { LIMITS } from "../base/limits.ts";

/** All code that walks an object may recurse, because nothing deeper than the limit gets in. */
export function isTooDeep(value: unknown, room: number = LIMITS.nestingDepth): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1));
}
