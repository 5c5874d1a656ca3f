import fc from "fast-check";
import { expect, test } from "vitest";
import { Ranges } from "./ranges.ts";
import { SortedSet } from "./sorted-set.ts";

const changes = (max, maxLength) => fc.array(fc.tuple(fc.nat(max), fc.nat(3).map(Boolean)), { maxLength, size: "max" });

function replay(steps, set) {
  const plain = new Set();
  for (const [number, present] of steps) {
    set.set(number, present);
    plain[present ? "add" : "delete"](number);
  }
  return [...plain].sort((a, b) => a - b);
}

test("a sorted set holds what a plain set does, in order", () => {
  const property = fc.property(changes(1500, 3000), (steps) => {
    const set = new SortedSet((a, b) => a - b);
    const all = replay(steps, set);
    expect([set.take(), set.take(3), set.first, set.size]).toEqual([all, all.slice(0, 3), all[0], all.length]);
  });
  fc.assert(property, { numRuns: 20 });
});

test("ranges find members and gaps as a scan would, and survive being written", () => {
  const property = fc.property(changes(20, 40), fc.nat(22), (steps, from) => {
    const ranges = new Ranges();
    const all = replay(steps, ranges);
    expect(Ranges.parse(`${ranges}`).between(0, 99)).toEqual(all);
    expect(ranges.size).toBe(all.length);
    expect(ranges.next(from)).toBe(all.find((each) => each >= from) ?? Number.POSITIVE_INFINITY);
    expect(ranges.previous(from)).toBe(all.findLast((each) => each < from) ?? -1);
    expect(ranges.nextGap(from)).toBe([...Array(30).keys()].find((each) => each >= from && !all.includes(each)));
  });
  fc.assert(property);
  expect(`${Ranges.parse("1,3-5,7-8")}`).toBe("1,3-5,7,8");
});
