import { expect, test } from "vitest";
import { get, testCluster } from "../../test/support/cluster.ts";
import { Events, Nodes } from "../api/generated/resources.ts";
import { HOUR } from "../base/clock.ts";

function recording(messages, cluster = testCluster()) {
  for (const message of messages) {
    cluster.events.record(get(cluster, Nodes, "node-1"), {
      type: "Warning",
      reason: "Tested",
      message,
      source: "test",
    });
  }
  return cluster;
}

function shown(cluster) {
  cluster.events.flush();
  return cluster.store
    .list(Events)
    .filter(({ reason }) => reason === "Tested")
    .map(({ message, count }) => [message, count]);
}

test("repeats are counted", () => {
  expect(shown(recording(["a", "b", "a"]))).toEqual([
    ["a", 2],
    ["b", 1],
  ]);
});

test("from the tenth different message on they are combined, and after the 25th dropped", () => {
  const events = shown(recording(Array.from({ length: 40 }, (_, at) => `m${at + 1}`)));
  expect(events).toHaveLength(10);
  expect(events.at(-1)).toEqual(["(combined from similar events): m25", 16]);
});

test("events last an hour", () => {
  const cluster = recording(["a"]);
  expect(shown(cluster)).toHaveLength(1);
  cluster.advance(HOUR);
  expect(shown(cluster)).toEqual([]);
});

test("a trial records none", () => {
  const cluster = testCluster();
  cluster.trial(() => recording(["a"], cluster));
  expect(shown(cluster)).toEqual([]);
});
