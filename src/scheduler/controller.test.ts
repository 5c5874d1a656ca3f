import { expect, test } from "vitest";
import { deployment, get, pod, podsOf, put, requesting, testCluster } from "../../test/support/cluster.ts";
import { conditionOf } from "../api/conditions.ts";
import { Nodes, PersistentVolumeClaims, Pods } from "../api/generated/resources.ts";
import { LABELS } from "../api/well-known.ts";
import { ControlPlane } from "../cluster/control-plane.ts";
import { schedulerControllers } from "./controller.ts";
import { LOCAL_ACTIONS } from "./local-actions.ts";

const nodeOf = (cluster, name) => get(cluster, Pods, name)?.spec.nodeName;
const priorityClass = (name, value) => ({
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name },
  value,
});
const filling = (name, more = {}) => pod(name, { ...requesting({ cpu: "8" }), ...more });

function relabel(cluster, name, labels) {
  const node = get(cluster, Nodes, name);
  put(cluster, { ...node, metadata: { ...node.metadata, labels: { ...node.metadata.labels, ...labels } } });
}

test("a pending pod starts when a node gets its label, and stays when the label goes", () => {
  const cluster = testCluster();
  put(cluster, pod("web", { nodeSelector: { disk: "ssd" } }));
  expect(conditionOf(get(cluster, Pods, "web").status.conditions, "PodScheduled")).toMatchObject({
    status: "False",
    reason: "Unschedulable",
  });
  relabel(cluster, "node-2", { disk: "ssd" });
  relabel(cluster, "node-2", { disk: "hdd" });
  expect(nodeOf(cluster, "web")).toBe("node-2");
});

test("a pending pod is not tried again after changes that cannot cure it", () => {
  const tried = [];
  const leavePending = (pod, ...rest) => {
    tried.push(pod.metadata.name);
    LOCAL_ACTIONS.leavePending(pod, ...rest);
  };
  const cluster = new ControlPlane({
    now: 0,
    store: testCluster().store.fork(),
    controllers: schedulerControllers(undefined, { ...LOCAL_ACTIONS, leavePending }),
  });
  put(cluster, pod("picky", { nodeSelector: { disk: "ssd" } }), pod("huge", requesting({ cpu: "99" })), pod("other"));
  relabel(cluster, "node-1", { disk: "hdd" });
  cluster.api.delete(Pods, { namespace: "default", name: "other" }, { gracePeriodSeconds: 0 });
  cluster.settle();
  expect(tried).toEqual(["picky", "huge"]);
});

test("a pod that lacks room is tried again only when a departure frees enough", () => {
  const cluster = testCluster({ nodes: 1 });
  put(cluster, pod("small", requesting({ cpu: "1" })), pod("large", requesting({ cpu: "7" })));
  put(cluster, pod("web", requesting({ cpu: "4" })));
  const remove = (name) => cluster.api.delete(Pods, { namespace: "default", name }, { gracePeriodSeconds: 0 });
  remove("small");
  expect(cluster.queue.waiting().get("scheduler")).toBeUndefined();
  remove("large");
  cluster.settle();
  expect(nodeOf(cluster, "web")).toBe("node-1");
});

test("a rule that picks one pod of a StatefulSet by its ordinal holds for that pod alone", () => {
  const cluster = testCluster({ nodes: 1 });
  const second = {
    topologyKey: LABELS.hostname,
    labelSelector: { matchLabels: { "apps.kubernetes.io/pod-index": "1" } },
  };
  put(
    cluster,
    pod("picky", { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [second] } } }),
  );
  put(cluster, ...["0", "1", "2"].map((at) => pod(`db-${at}`, {}, { labels: { "apps.kubernetes.io/pod-index": at } })));
  expect(["db-0", "db-1", "db-2"].map((name) => nodeOf(cluster, name))).toEqual(["node-1", undefined, "node-1"]);
});

test("gated pods, and those of another scheduler, are left alone; one that needs devices is told why it waits", () => {
  const cluster = testCluster();
  const gated = put(cluster, pod("gated", { schedulingGates: [{ name: "example.com/wait" }] }));
  put(
    cluster,
    pod("foreign", { schedulerName: "other" }),
    pod("gpu", { resourceClaims: [{ name: "gpu", resourceClaimName: "gpu" }] }),
  );
  expect(["gated", "foreign", "gpu"].map((name) => nodeOf(cluster, name))).toEqual([undefined, undefined, undefined]);
  expect(get(cluster, Pods, "gpu").status.conditions[0].message).toContain("does not model spec.resourceClaims");
  put(cluster, { ...gated, spec: { ...gated.spec, schedulingGates: undefined } });
  expect(nodeOf(cluster, "gated")).toBeDefined();
});

test("a Deployment without rules is spread by the default constraints", () => {
  const cluster = testCluster();
  put(cluster, deployment("web", 3));
  expect(new Set(podsOf(cluster, "web").map(({ spec }) => spec.nodeName)).size).toBe(3);
});

test("preemption takes the lowest priority, unless a budget protects it", () => {
  const survivors = (...budgets) => {
    const cluster = testCluster({ nodes: 2 });
    put(
      cluster,
      priorityClass("middle", 5),
      priorityClass("high", 10),
      filling("low"),
      filling("middle", { priorityClassName: "middle" }),
      ...budgets,
    );
    put(cluster, filling("high", { priorityClassName: "high" }));
    return ["low", "middle", "high"].filter((name) => nodeOf(cluster, name));
  };
  const budget = {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: "low" },
    spec: { minAvailable: 1, selector: { matchLabels: { app: "low" } } },
  };
  expect(survivors()).toEqual(["middle", "high"]);
  expect(survivors(budget)).toEqual(["low", "high"]);
});

test("preemption frees a host port, and spares the pods that are not in the way", () => {
  const cluster = testCluster({ nodes: 1 });
  const withPort = { containers: [{ name: "app", image: "app:1", ports: [{ containerPort: 80, hostPort: 80 }] }] };
  put(cluster, priorityClass("high", 10), pod("holder", withPort), pod("bystander"));
  put(cluster, pod("high", { ...withPort, priorityClassName: "high" }));
  expect(["holder", "bystander", "high"].filter((name) => nodeOf(cluster, name))).toEqual(["bystander", "high"]);
});

test("room is held for a preemptor while its victim takes its time, and nobody else is evicted", () => {
  const cluster = testCluster({ nodes: 1 });
  const half = requesting({ cpu: "4" });
  put(cluster, priorityClass("high", 10), pod("slow", half, { finalizers: ["example.com/slow"] }));
  put(cluster, filling("high", { priorityClassName: "high" }));
  put(cluster, pod("late", half));
  expect(get(cluster, Pods, "high").status.nominatedNodeName).toBe("node-1");
  expect(nodeOf(cluster, "late")).toBeUndefined();
  const slow = get(cluster, Pods, "slow");
  put(cluster, { ...slow, metadata: { ...slow.metadata, finalizers: undefined } });
  expect([nodeOf(cluster, "high"), nodeOf(cluster, "late")]).toEqual(["node-1", undefined]);
});

const storageClass = (provisioner) => ({
  apiVersion: "storage.k8s.io/v1",
  kind: "StorageClass",
  metadata: { name: "late" },
  provisioner,
  volumeBindingMode: "WaitForFirstConsumer",
});

const withClaim = (name, spec = {}) => [
  {
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name },
    spec: { storageClassName: "late", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  },
  pod(
    name,
    { ...spec, volumes: [{ name: "data", persistentVolumeClaim: { claimName: name } }] },
    { labels: { app: "db" } },
  ),
];

test("pods that wait for their volumes hold their places against each other", () => {
  const cluster = testCluster({ nodes: 9 });
  const apart = {
    affinity: {
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [
          { topologyKey: LABELS.zone, labelSelector: { matchLabels: { app: "db" } } },
        ],
      },
    },
  };
  put(cluster, storageClass("ebs.csi.aws.com"), ...["a", "b", "c"].flatMap((name) => withClaim(name, apart)));
  const zones = podsOf(cluster, "db").map(
    ({ spec }) => get(cluster, Nodes, spec.nodeName).metadata.labels[LABELS.zone],
  );
  expect(zones.sort()).toEqual(["zone-a", "zone-b", "zone-c"]);
});

test("a pod follows a local volume that appears, and a second pod does not get the same one", () => {
  const cluster = testCluster();
  put(cluster, storageClass("kubernetes.io/no-provisioner"), ...withClaim("a"), ...withClaim("b"));
  const required = {
    nodeSelectorTerms: [{ matchExpressions: [{ key: LABELS.hostname, operator: "In", values: ["node-3"] }] }],
  };
  const spec = {
    storageClassName: "late",
    accessModes: ["ReadWriteOnce"],
    capacity: { storage: "1Gi" },
    local: { path: "/d" },
    nodeAffinity: { required },
  };
  put(cluster, { apiVersion: "v1", kind: "PersistentVolume", metadata: { name: "disk" }, spec });
  expect([nodeOf(cluster, "a"), nodeOf(cluster, "b")]).toEqual(["node-3", undefined]);
  expect(get(cluster, PersistentVolumeClaims, "a").spec.volumeName).toBe("disk");
  expect(get(cluster, Pods, "b").status.conditions[0].message).toContain(
    "3 node(s) didn't find available persistent volumes to bind",
  );
});
