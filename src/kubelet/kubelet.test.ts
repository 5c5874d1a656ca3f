import { expect, test } from "vitest";
import { deployment, get, pod, podsOf, put, requesting, testCluster } from "../../test/support/cluster.ts";
import { conditionOf } from "../api/conditions.ts";
import { Events, Nodes, Pods } from "../api/generated/resources.ts";
import { isReady } from "../api/pod-state.ts";
import { podUsage } from "../apiserver/pod-usage.ts";
import { MINUTE, SECOND } from "../base/clock.ts";
import { failNode, recoverNode } from "./node-status.ts";

const acting = (settings) => ({
  annotations: Object.fromEntries(Object.entries(settings).map(([key, value]) => [`simulate.berth/${key}`, value])),
});
const statusOf = (cluster, name = "web") => get(cluster, Pods, name).status;
const mainOf = (cluster) => statusOf(cluster).containerStatuses[0];
const container = (name, more = {}) => ({ name, image: `${name}:1`, ...more });

function warningsIn(cluster) {
  cluster.events.flush();
  return cluster.store.list(Events).flatMap(({ source, message }) => (source?.component === "kubelet" ? message : []));
}

test("a pod runs at once, after its init containers and beside its sidecars, without an event", () => {
  const cluster = testCluster();
  put(cluster, pod("web", { initContainers: [container("step"), container("side", { restartPolicy: "Always" })] }));
  expect(statusOf(cluster)).toMatchObject({
    phase: "Running",
    podIP: "10.244.0.1",
    initContainerStatuses: [{ state: { terminated: { exitCode: 0 } } }, { state: { running: {} }, ready: true }],
  });
  expect(statusOf(cluster).conditions.map(({ status }) => status)).toEqual(Array(5).fill("True"));
  expect(warningsIn(cluster)).toEqual([]);
});

test("replicas share the branches of their status, and no address", () => {
  const cluster = testCluster();
  cluster.api.restore(Pods, {
    ...pod("old", { nodeName: "node-1" }),
    status: { phase: "Running", podIP: "10.244.0.2" },
  });
  put(cluster, deployment("web", 3));
  const [a, b, c] = podsOf(cluster, "web").map(({ status }) => status);
  expect(a.containerStatuses).toBe(b.containerStatuses);
  expect(a.conditions).toBe(b.conditions);
  expect([a.podIP, b.podIP, c.podIP].sort()).toEqual(["10.244.0.1", "10.244.0.3", "10.244.0.4"]);
});

const hostPort = { containers: [container("app", { ports: [{ containerPort: 80, hostPort: 80 }] })] };

test.each([
  [
    "OutOfcpu",
    requesting({ cpu: "5" }),
    "Node didn't have enough resource: cpu, requested: 5000, used: 5000, capacity: 8000",
  ],
  ["NodePorts", hostPort, "didn't have free ports"],
])(
  "a second pod forced onto a node fails with %s, and a third fits once the first is gone",
  (reason, spec, message) => {
    const cluster = testCluster();
    for (const name of ["first", "web"]) put(cluster, pod(name, { ...spec, nodeName: "node-1" }));
    expect(statusOf(cluster)).toMatchObject({ phase: "Failed", reason, message: expect.stringContaining(message) });
    expect(warningsIn(cluster)).toEqual([expect.stringContaining(message)]);
    cluster.api.delete(Pods, { namespace: "default", name: "first" });
    put(cluster, pod("third", { ...spec, nodeName: "node-1" }));
    expect(statusOf(cluster, "third").phase).toBe("Running");
  },
);

test("a workload whose pods are all refused does not keep the cluster busy", () => {
  const cluster = testCluster();
  put(cluster, deployment("web", 1, { nodeName: "node-1", nodeSelector: { disk: "ssd" } }));
  expect(cluster.queue.nextWork()).toBeGreaterThan(cluster.clock.now);
  expect(podsOf(cluster, "web")[0].status).toMatchObject({ phase: "Failed", reason: "NodeAffinity" });
});

test("dumped pods stay as they are, on an overfull node too", () => {
  const cluster = testCluster();
  const crashing = { name: "app", ready: false, restartCount: 7, state: { waiting: { reason: "CrashLoopBackOff" } } };
  const fact = cluster.api.restore(Pods, {
    ...pod("web", { ...requesting({ cpu: "99" }), nodeName: "node-1" }, { namespace: "default" }),
    status: { phase: "Running", containerStatuses: [crashing] },
  });
  cluster.api.restore(Pods, {
    ...pod("next", { ...requesting({ cpu: "99" }), nodeName: "node-1" }),
    status: { phase: "Pending" },
  });
  cluster.settle();
  expect(get(cluster, Pods, "web")).toBe(fact);
  expect(statusOf(cluster, "next").phase).not.toBe("Failed");
});

test("a failed node starts and removes nothing until it recovers", () => {
  const cluster = testCluster();
  for (const name of ["web", "leaving"]) put(cluster, pod(name, { nodeName: "node-1" }));
  failNode(cluster, "node-1");
  cluster.api.delete(Pods, { namespace: "default", name: "leaving" });
  put(cluster, pod("late", { nodeName: "node-1" }));
  expect(cluster.store.list(Pods).map((each) => `${each.status.phase} ${isReady(each)}`)).toEqual([
    "Running false",
    "Running false",
    "Pending false",
  ]);
  recoverNode(cluster, "node-1");
  cluster.settle();
  expect(cluster.store.list(Pods).map((each) => `${each.metadata.name} ${isReady(each)}`)).toEqual([
    "web true",
    "late true",
  ]);
  expect(get(cluster, Nodes, "node-1").spec.taints).toBeUndefined();
});

test("a slow pod is created, then runs, then is ready", () => {
  const cluster = testCluster();
  put(cluster, pod("web", {}, acting({ "start-after": "30s", "ready-after": "1m" })));
  const look = (seconds) => {
    cluster.advance(seconds * SECOND);
    return `${statusOf(cluster).phase} ${isReady(get(cluster, Pods, "web"))}`;
  };
  expect([29, 1, 59, 1].map(look)).toEqual(["Pending false", "Running false", "Running false", "Running true"]);
});

test("a crashing pod backs off from 10 s to 5 min, and heals when the annotation goes", () => {
  const cluster = testCluster();
  put(cluster, pod("web", {}, acting({ "exit-code": "3" })));
  expect(mainOf(cluster)).toMatchObject({
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated: { exitCode: 3 } },
  });
  const restartsAfter = (seconds) => cluster.advance(seconds * SECOND) && mainOf(cluster).restartCount;
  expect([9, 1, 20, 40, 80, 160, 299, 1].map(restartsAfter)).toEqual([1, 2, 3, 4, 5, 6, 6, 7]);
  const crashing = get(cluster, Pods, "web");
  cluster.api.update(Pods, { ...crashing, metadata: { ...crashing.metadata, annotations: undefined } });
  cluster.advance(5 * MINUTE);
  expect(mainOf(cluster)).toMatchObject({ ready: true, restartCount: 8 });
});

test("a pod that uses more memory than its limit is killed", () => {
  const cluster = testCluster();
  const containers = [container("app", { resources: { limits: { memory: "100Mi" } } })];
  put(
    cluster,
    pod("web", { containers, restartPolicy: "Never" }, acting({ memory: "101Mi" })),
    pod("fits", { containers }, acting({ memory: "100Mi" })),
  );
  expect(statusOf(cluster)).toMatchObject({
    phase: "Failed",
    containerStatuses: [{ state: { terminated: { reason: "OOMKilled", exitCode: 137 } } }],
  });
  expect(isReady(get(cluster, Pods, "fits"))).toBe(true);
});

test("a mistaken annotation is reported and ignored", () => {
  const cluster = testCluster();
  put(cluster, pod("web", {}, acting({ "ready-after": "soon" })));
  expect(isReady(get(cluster, Pods, "web"))).toBe(true);
  expect(warningsIn(cluster)).toEqual([expect.stringContaining('ready-after is "soon", but must be a duration')]);
});

test("a readiness gate holds a pod back until its condition is true", () => {
  const cluster = testCluster();
  put(cluster, pod("web", { readinessGates: [{ conditionType: "example.com/warm" }] }));
  expect(conditionOf(statusOf(cluster).conditions, "Ready").reason).toBe("ReadinessGatesNotReady");
  const conditions = [...statusOf(cluster).conditions, { type: "example.com/warm", status: "True" }];
  cluster.api.write(Pods, { ...get(cluster, Pods, "web"), status: { ...statusOf(cluster), conditions } });
  cluster.settle();
  expect(isReady(get(cluster, Pods, "web"))).toBe(true);
});

test("a pod fails at its active deadline, with its containers ended", () => {
  const cluster = testCluster();
  put(cluster, pod("web", { activeDeadlineSeconds: 60 }));
  cluster.advance(MINUTE);
  expect(statusOf(cluster)).toMatchObject({ phase: "Failed", reason: "DeadlineExceeded" });
  expect(mainOf(cluster)).toMatchObject({ ready: false, state: { terminated: {} } });
});

test("a workload's total load is shared by its ready pods", () => {
  const cluster = testCluster();
  const loads = (replicas) => {
    put(cluster, { ...deployment("web", replicas), metadata: { name: "web", ...acting({ "total-cpu": "1" }) } });
    return podsOf(cluster, "web").map((each) => podUsage(cluster.store, each)[0].cpu);
  };
  expect([loads(1), loads(4)]).toEqual([[1000], [250, 250, 250, 250]]);
  put(cluster, pod("idle"));
  expect(podUsage(cluster.store, get(cluster, Pods, "idle"))).toBeUndefined();
});
