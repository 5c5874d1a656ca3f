import { expect, test } from "vitest";
import { get, pod, put, testCluster } from "../../../../test/support/cluster.ts";
import { comingsAndGoings, image, namesOf, workload } from "../../../../test/support/workloads.ts";
import { Events, PersistentVolumeClaims, Pods, StatefulSets } from "../../../api/generated/resources.ts";
import { SECOND } from "../../../base/clock.ts";

const set = (spec, podSpec = {}) => workload("StatefulSet", spec, podSpec);

test("pods come in order, each after minReadySeconds, and are updated and removed from the top", () => {
  const cluster = testCluster();
  const log = comingsAndGoings(cluster);
  put(cluster, set({ replicas: 3, minReadySeconds: 10 }));
  cluster.advance(19 * SECOND);
  expect(log).toEqual(["+web-0", "+web-1"]);
  cluster.settle();
  put(cluster, set({ replicas: 3 }, image("app:2")));
  put(cluster, set({ replicas: 1 }, image("app:2")));
  expect(log.slice(3).join(" ")).toBe("-web-2 +web-2 -web-1 +web-1 -web-0 +web-0 -web-2 -web-1");
  const { status } = get(cluster, StatefulSets, "web");
  expect(status.currentRevision).toBe(status.updateRevision);
});

test.each([
  ["OrderedReady", ["web-3"]],
  ["Parallel", ["web-3", "web-4"]],
])("%s with pods that cannot be placed makes %j", (podManagementPolicy, names) => {
  const cluster = testCluster({ nodes: 0 });
  put(cluster, set({ replicas: 2, ordinals: { start: 3 }, podManagementPolicy }));
  expect(namesOf(cluster.store.list(Pods))).toEqual(names);
});

test("a pod below the partition comes back with the old template", () => {
  const cluster = testCluster();
  put(cluster, set({ replicas: 2 }));
  put(cluster, set({ replicas: 2, updateStrategy: { rollingUpdate: { partition: 1 } } }, image("app:2")));
  cluster.api.delete(Pods, { namespace: "default", name: "web-0" });
  cluster.settle();
  expect(["web-0", "web-1"].map((name) => get(cluster, Pods, name).spec.containers[0].image)).toEqual([
    "app:1",
    "app:2",
  ]);
});

test("an ordered set that a bad update broke stays broken after going back, as upstream", () => {
  const cluster = testCluster();
  for (const podSpec of [{}, { nodeSelector: { no: "where" } }, {}]) put(cluster, set({ replicas: 2 }, podSpec));
  expect(get(cluster, Pods, "web-1").status.phase).toBe("Pending");
});

test.each([
  ["Retain", "Retain", 2, 2],
  ["Delete", "Retain", 1, 1],
  ["Retain", "Delete", 2, 0],
])("whenScaled %s and whenDeleted %s leave %i claims, then %i", (whenScaled, whenDeleted, scaled, deleted) => {
  const cluster = testCluster();
  const claim = {
    metadata: { name: "data" },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  };
  const spec = {
    podManagementPolicy: "Parallel",
    volumeClaimTemplates: [claim],
    persistentVolumeClaimRetentionPolicy: { whenScaled, whenDeleted },
  };
  for (const replicas of [2, 1]) put(cluster, set({ ...spec, replicas }));
  expect(cluster.store.count(PersistentVolumeClaims)).toBe(scaled);
  cluster.api.delete(StatefulSets, { namespace: "default", name: "web" });
  cluster.settle();
  expect(cluster.store.count(PersistentVolumeClaims)).toBe(deleted);
});

test("a set waits without a warning for a name that another pod holds", () => {
  const cluster = testCluster();
  put(cluster, pod("web-0", {}, { labels: { app: "other" } }), set({ replicas: 1 }));
  cluster.events.flush();
  expect(cluster.store.list(Events).filter(({ type }) => type === "Warning")).toEqual([]);
  expect(get(cluster, StatefulSets, "web").status.replicas).toBe(0);
});
