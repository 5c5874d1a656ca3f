import {
  BOOL,
  compare,
  DOUBLE,
  DURATION,
  DYN,
  equals,
  expecting,
  fail,
  INT,
  includes,
  LIST,
  OPTIONAL,
  type Value,
} from "../values.ts";
import { checkedInt, type Overload, overload } from "./overload.ts";

function add(a: Value, b: Value): Value {
  if (DURATION.is(a)) return DURATION.of(a.content + expecting(DURATION, b).content);
  return DOUBLE.is(a) ? a + expecting(DOUBLE, b) : checkedInt(expecting(INT, a) + expecting(INT, b));
}

const extreme = (name: string, sign: number): Overload =>
  overload(`.${name}`, [LIST], DYN, (list) =>
    list.length > 0
      ? list.reduce((best, item) => (compare(item, best) * sign > 0 ? item : best))
      : fail(`${name} called on empty list`),
  );

const contains = (list: readonly Value[], items: readonly Value[]): boolean =>
  items.every((item) => includes(list, item));

export const listLibrary = (): Overload[] => [
  overload(".isSorted", [LIST], BOOL, (list) => list.every((item, at) => compare(list[at - 1] ?? item, item) <= 0)),
  overload(".sum", [LIST], DYN, (list) => (list.length > 0 ? list.reduce(add) : 0n)),
  extreme("min", -1),
  extreme("max", 1),
  overload(".indexOf", [LIST, DYN], INT, (list, wanted) => BigInt(list.findIndex((item) => equals(item, wanted)))),
  overload(".lastIndexOf", [LIST, DYN], INT, (list, wanted) =>
    BigInt(list.findLastIndex((item) => equals(item, wanted))),
  ),
  overload(".first", [LIST], OPTIONAL, (list) => OPTIONAL.of(list[0])),
  overload(".last", [LIST], OPTIONAL, (list) => OPTIONAL.of(list.at(-1))),
  overload("sets.contains", [LIST, LIST], BOOL, contains),
  overload("sets.equivalent", [LIST, LIST], BOOL, (a, b) => contains(a, b) && contains(b, a)),
  overload("sets.intersects", [LIST, LIST], BOOL, (a, b) => a.some((item) => includes(b, item))),
];
