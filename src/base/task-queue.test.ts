import fc from "fast-check";
import { expect, test } from "vitest";
import { Clock } from "./clock.ts";
import { TaskQueue } from "./task-queue.ts";

function queueWith(run, rank = undefined) {
  const clock = new Clock(0);
  const queue = new TaskQueue(clock);
  return { clock, queue, add: queue.register({ name: "worker", run, rank }) };
}

test("a key waits once, and lower ranks go first", () => {
  const seen = [];
  const { queue, add } = queueWith(
    (key) => void seen.push(key),
    (key) => key.length,
  );
  for (const key of ["ccc", "b", "a", "b"]) add(key);
  queue.run(10);
  expect(seen).toEqual(["b", "a", "ccc"]);
});

test("a worker that always has more to do does not starve another", () => {
  const { queue, add } = queueWith((key) => void add(key));
  const served = [];
  add("again");
  queue.register({ name: "other", run: (key) => void served.push(key) })("once");
  queue.run(3);
  expect(served).toEqual(["once"]);
});

test("each key wakes at the last time that it asked for, in order", () => {
  const asks = fc.array(fc.tuple(fc.integer({ min: 0, max: 20 }), fc.integer({ min: 1, max: 1000 })), {
    maxLength: 200,
  });
  fc.assert(
    fc.property(asks, (steps) => {
      const [wanted, woken] = [new Map(), []];
      const { clock, queue, add } = queueWith((key) =>
        clock.now === 0 ? wanted.get(key) : void woken.push([key, clock.now]),
      );
      for (const [key, at] of steps) {
        wanted.set(`${key}`, at);
        add(`${key}`);
        queue.run(10);
      }
      for (clock.now = queue.nextWork(); clock.now < Infinity; clock.now = queue.nextWork()) queue.run(100);
      expect([woken.length, new Map(woken)]).toEqual([wanted.size, wanted]);
    }),
  );
});
