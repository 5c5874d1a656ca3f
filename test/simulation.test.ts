// Thousands of random operations, then healing. To repeat a failure, or to try other seeds:
//   SEED=7 npx vitest run test/simulation.test.ts
import { expect, test } from "vitest";
import { Nodes, Pods, PriorityClasses } from "../src/api/generated/resources.ts";
import { keyOf } from "../src/api/object.ts";
import { HOUR } from "../src/base/clock.ts";
import { canonicalJson } from "../src/base/json.ts";
import { Random } from "../src/base/random.ts";
import { brokenRules } from "./simulation/hard-rules.ts";
import { disturb, heal, NODE_SIZE } from "./simulation/operations.ts";
import { expectAtRest } from "./simulation/recounts.ts";
import { testCluster } from "./support/cluster.ts";

const SEED = Number(process.env.SEED ?? 1);

function newCluster(seed) {
  const cluster = testCluster({ nodes: 8, resources: NODE_SIZE, seed, recordEvents: false });
  cluster.api.create(PriorityClasses, { metadata: { name: "urgent" }, value: 1000 });
  return cluster;
}

/** Judges each placement at the moment it is made. */
function watchPlacements({ store }) {
  const seen = { count: 0, faults: [] };
  store.onWrite(Pods, (before, after) => {
    if (!before || before.spec.nodeName || !after?.spec.nodeName) return;
    seen.count++;
    const broken = brokenRules(store, after, store.get(Nodes, { name: after.spec.nodeName }));
    if (broken.length > 0) seen.faults.push(`${keyOf(after.metadata)} on ${after.spec.nodeName} breaks ${broken}`);
  });
  return seen;
}

function finishWorkInHand(cluster) {
  expect(cluster.settle({ horizon: 0, maxSteps: 100_000 }), "nothing spins").toBe(true);
}

function healAndCheck(cluster) {
  heal(cluster);
  expect(cluster.advance(HOUR, 100_000), "the cluster goes idle").toBe(true);
  const { revision } = cluster.store;
  cluster.advance(HOUR, 100_000);
  expect(cluster.store.revision, "an idle cluster writes nothing").toBe(revision);
  expectAtRest(cluster);
}

function traceOf(seed, aside = () => {}) {
  const cluster = newCluster(seed);
  const random = new Random(seed);
  const trace = [];
  cluster.store.follow(({ before, after }) => trace.push(canonicalJson(after ?? { gone: before.metadata.uid })));
  for (let round = 0; round < 20; round++) {
    disturb(cluster, random, 20);
    aside(cluster, new Random(1000 + round));
  }
  return trace;
}

function expectSameTrace(actual, expected) {
  const at = expected.findIndex((write, each) => write !== actual[each]);
  expect(JSON.parse(actual[at] ?? "0"), `write ${at}`).toEqual(JSON.parse(expected[at] ?? "0"));
  expect(actual.length).toBe(expected.length);
}

test.each([SEED, SEED + 1000])("seed %i: no placement breaks a rule, and a healed cluster adds up", (seed) => {
  const cluster = newCluster(seed);
  const random = new Random(seed);
  const placements = watchPlacements(cluster);
  for (let round = 0; round < 10; round++) {
    disturb(cluster, random, 100);
    healAndCheck(cluster);
    expect(placements.faults).toEqual([]);
  }
  expect(placements.count).toBeGreaterThan(200);
});

test(`seed ${SEED}: one seed gives one trace`, () => {
  const trace = traceOf(SEED);
  expect(trace.length).toBeGreaterThan(1000);
  expectSameTrace(traceOf(SEED), trace);
  expect(traceOf(SEED + 1).at(-1)).not.toEqual(trace.at(-1));
});

test(`seed ${SEED}: trials add up, and leave no trace`, () => {
  const withTrials = traceOf(SEED, (cluster, random) => {
    // A trial starts between turns, so both runs finish the work in hand first.
    finishWorkInHand(cluster);
    cluster.trial(() => {
      disturb(cluster, random, 10);
      cluster.trial(() => disturb(cluster, random, 5));
      healAndCheck(cluster);
    });
  });
  expectSameTrace(withTrials, traceOf(SEED, finishWorkInHand));
});

test(`seed ${SEED}: forks add up, and leave no trace`, () => {
  const withForks = traceOf(SEED, (cluster, random) => {
    const fork = cluster.fork();
    const placements = watchPlacements(fork);
    disturb(fork, random, 10);
    healAndCheck(fork);
    expect(placements.faults).toEqual([]);
  });
  expectSameTrace(withForks, traceOf(SEED));
});
