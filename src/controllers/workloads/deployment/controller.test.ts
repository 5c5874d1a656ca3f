import fc from "fast-check";
import { expect, test } from "vitest";
import { deployment, get, podsOf, put, testCluster } from "../../../../test/support/cluster.ts";
import { comingsAndGoings, image, reasonsOf } from "../../../../test/support/workloads.ts";
import { Deployments, Pods, ReplicaSets } from "../../../api/generated/resources.ts";
import { isActive, isReady } from "../../../api/pod-state.ts";
import { MINUTE } from "../../../base/clock.ts";
import { countOf } from "../../../base/collections.ts";
import { failNode, recoverNode } from "../../../kubelet/node-status.ts";

const NOWHERE = { nodeSelector: { no: "where" } };
const sizesIn = ({ store }) =>
  store
    .list(ReplicaSets)
    .map(({ spec }) => spec.replicas)
    .sort((a, b) => a - b);

test("a rolling update stays within maxSurge and maxUnavailable, and ends", () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 12 }),
    fc.nat(100),
    fc.integer({ min: 1, max: 100 }),
    fc.nat(1),
    (replicas, surge, unavailable, minReadySeconds) => {
      const cluster = testCluster({ recordEvents: false });
      const more = {
        minReadySeconds,
        strategy: { rollingUpdate: { maxSurge: `${surge}%`, maxUnavailable: `${unavailable}%` } },
      };
      put(cluster, deployment("web", replicas, {}, more));
      cluster.settle();
      const extra = Math.ceil((replicas * surge) / 100);
      const missing = Math.floor((replicas * unavailable) / 100) || (extra === 0 ? 1 : 0);
      cluster.store.onWrite(Pods, () => {
        const active = cluster.store.list(Pods).filter(isActive);
        expect(active.length).toBeLessThanOrEqual(replicas + extra);
        expect(countOf(active, isReady)).toBeGreaterThanOrEqual(replicas - missing);
      });
      put(cluster, deployment("web", replicas, image("app:2"), more));
      cluster.settle();
      expect(podsOf(cluster, "web").map(({ spec }) => spec.containers[0].image)).toEqual(Array(replicas).fill("app:2"));
    },
  );
  fc.assert(property, { numRuns: 30 });
});

test("scaling in the middle of a rollout keeps the proportions, as Kubernetes did", () => {
  const cluster = testCluster();
  const more = { strategy: { rollingUpdate: { maxSurge: 3, maxUnavailable: 2 } } };
  put(cluster, deployment("web", 10, {}, more));
  for (const [replicas, sizes] of [
    [10, [5, 8]],
    [15, [7, 11]],
    [4, [2, 4]],
  ]) {
    put(cluster, deployment("web", replicas, NOWHERE, more));
    expect(sizesIn(cluster)).toEqual(sizes);
  }
});

test("a stalled rollout passes its deadline, but not while paused", () => {
  const cluster = testCluster();
  const progress = () => reasonsOf(get(cluster, Deployments, "web")).Progressing;
  put(cluster, deployment("web", 1, NOWHERE));
  put(cluster, deployment("web", 1, NOWHERE, { paused: true }));
  cluster.advance(60 * MINUTE);
  expect(progress()).toBe("DeploymentPaused");
  put(cluster, deployment("web", 1, NOWHERE));
  cluster.advance(10 * MINUTE);
  expect(progress()).toBe("DeploymentResumed");
  cluster.advance(MINUTE);
  expect(progress()).toBe("ProgressDeadlineExceeded");
});

test("Recreate waits for a pod that is still terminating", () => {
  const cluster = testCluster({ nodes: 1 });
  const more = { strategy: { type: "Recreate" } };
  put(cluster, deployment("web", 1, {}, more));
  failNode(cluster, "node-1");
  const log = comingsAndGoings(cluster);
  put(cluster, deployment("web", 1, image("app:2"), more));
  expect(log).toEqual([]);
  recoverNode(cluster, "node-1");
  cluster.settle();
  expect(log.map((entry) => entry[0])).toEqual(["-", "+"]);
});

test("going back reuses a ReplicaSet, and history is kept to its limit", () => {
  const cluster = testCluster();
  for (const tag of [1, 2, 3, 4, 3])
    put(cluster, deployment("web", 1, image(`app:${tag}`), { revisionHistoryLimit: 1 }));
  const books = cluster.store
    .list(ReplicaSets)
    .map(({ metadata: { annotations } }) =>
      ["revision", "revision-history"].map((key) => annotations[`deployment.kubernetes.io/${key}`]),
    );
  expect(books.sort()).toEqual([
    ["4", undefined],
    ["5", "3"],
  ]);
});
