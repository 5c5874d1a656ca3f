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

const LONGEST_RANGE = 1_000_000n;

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

const flatten = (list: readonly Value[], depth = 1n): readonly Value[] =>
  depth > 0n ? list.flatMap((item) => (LIST.is(item) ? flatten(item, depth - 1n) : [item])) : list;

const contains = (list: readonly Value[], items: readonly Value[]): boolean =>
  items.every((item) => includes(list, item));
const indexOf = (list: readonly Value[], wanted: Value): number => list.findIndex((item) => equals(item, wanted));

function slice(list: readonly Value[], start: bigint, end: bigint): readonly Value[] {
  if (start < 0n || start > end || end > list.length)
    fail(`cannot slice(${start}, ${end}), list is length ${list.length}`);
  return list.slice(Number(start), Number(end));
}

export const listLibrary = (): Overload[] => [
  overload(".isSorted", [LIST], BOOL, (list) => list.every((item, at) => compare(list[at - 1] ?? item, item) <= 0)),
  overload(".sum", [LIST], DYN, (list) => (list.length > 0 ? list.reduce(add) : 0n)),
  extreme("min", -1),
  extreme("max", 1),
  overload(".indexOf", [LIST, DYN], INT, (list, wanted) => BigInt(indexOf(list, wanted))),
  overload(".lastIndexOf", [LIST, DYN], INT, (list, wanted) =>
    BigInt(list.findLastIndex((item) => equals(item, wanted))),
  ),
  overload(".first", [LIST], OPTIONAL, (list) => OPTIONAL.of(list[0])),
  overload(".last", [LIST], OPTIONAL, (list) => OPTIONAL.of(list.at(-1))),
  overload(".slice", [LIST, INT, INT], LIST, slice),
  overload(".flatten", [LIST], LIST, flatten),
  overload(".flatten", [LIST, INT], LIST, flatten),
  overload(".distinct", [LIST], LIST, (list) => list.filter((item, at) => indexOf(list, item) === at)),
  overload(".reverse", [LIST], LIST, (list) => list.toReversed()),
  overload(".sort", [LIST], LIST, (list) => list.toSorted(compare)),
  overload("lists.range", [INT], LIST, (length) =>
    length > LONGEST_RANGE
      ? fail("the range is too long")
      : Array.from({ length: Number(length) }, (_, at) => BigInt(at)),
  ),
  overload("sets.contains", [LIST, LIST], BOOL, contains),
  overload("sets.equivalent", [LIST, LIST], BOOL, (a, b) => contains(a, b) && contains(b, a)),
  overload("sets.intersects", [LIST, LIST], BOOL, (a, b) => a.some((item) => includes(b, item))),
];
