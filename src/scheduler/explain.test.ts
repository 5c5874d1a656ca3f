import { expect, test } from "vitest";
import { pod, put, requesting, testCluster } from "../../test/support/cluster.ts";
import { Nodes } from "../api/generated/resources.ts";
import { LABELS } from "../api/well-known.ts";
import { readSchedulerConfig } from "./config.ts";
import { explainPod, fitOf } from "./explain.ts";

const { hostname, zone } = LABELS;
const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

const near = (app, topologyKey = hostname) => ({ labelSelector: { matchLabels: { app } }, topologyKey });
const onFirst = (name, spec = {}, metadata = {}) => pod(name, { nodeName: "node-1", ...spec }, metadata);
const withPort = { containers: [{ name: "app", image: "app:1", ports: [{ containerPort: 80, hostPort: 80 }] }] };
const mounting = (claimName) => ({ volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] });
const spreading = (more) => ({
  topologySpreadConstraints: [{ ...near("web", zone), maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", ...more }],
});

const bound = (name, { mode = "ReadWriteOnce", labels = {}, ...spec } = {}) => {
  const common = { accessModes: [mode], storageClassName: "" };
  const storage = { storage: "1Gi" };
  return [
    {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name, labels },
      spec: { ...common, capacity: storage, csi: { driver: "disk.example.com", volumeHandle: name }, ...spec },
    },
    {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name },
      spec: { ...common, resources: { requests: storage }, volumeName: name },
    },
  ];
};

/** Three nodes of 8 CPUs and 32Gi in three zones. `first` is merged into node-1. */
function explained(spec, { given = [], first = {}, profile = undefined } = {}) {
  const cluster = testCluster();
  const node = cluster.store.get(Nodes, { name: "node-1" });
  cluster.store.put(Nodes, {
    ...node,
    spec: { ...node.spec, ...first.spec },
    status: { ...node.status, ...first.status },
  });
  for (const object of given) put(cluster, object);
  const config =
    profile &&
    readSchedulerConfig({
      apiVersion: "kubescheduler.config.k8s.io/v1",
      kind: "KubeSchedulerConfiguration",
      profiles: [profile],
    });
  const web = put(
    cluster,
    pod("web", { ...spec, schedulingGates: spec.nodeName ? undefined : [{ name: "example.com/wait" }] }),
  );
  return { ...explainPod(cluster, web, config), fit: fitOf(cluster, web, config) };
}

test.each([
  ["a cordon", {}, { first: { spec: { unschedulable: true } } }, [{ rule: "cordon" }, { rule: "taint" }]],
  [
    "a taint",
    {},
    { first: { spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] } } },
    [{ rule: "taint", taint: { key: "gpu" } }],
  ],
  [
    "a node selector",
    { nodeSelector: { [zone]: "zone-b" } },
    {},
    [{ rule: "node-selector", key: zone, wanted: "zone-b", found: "zone-a" }],
  ],
  [
    "node affinity",
    {
      affinity: {
        nodeAffinity: {
          [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions: [{ key: "cores", operator: "Gt", values: ["4"] }] }] },
        },
      },
    },
    {},
    [{ rule: "node-affinity", terms: [[{ wanted: { key: "cores" }, found: undefined }]] }],
  ],
  ["a host port", withPort, { given: [onFirst("old", withPort)] }, [{ rule: "host-port", blocker: { name: "old" } }]],
  [
    "every resource that is short",
    requesting({ cpu: "3", memory: "40Gi" }),
    { given: [onFirst("old", requesting({ cpu: "6" }))] },
    [{ resource: "cpu", wanted: 3000, free: 2000, allocatable: 8000 }, { resource: "memory" }],
  ],
  ["pod-level requests", { resources: { requests: { cpu: "9" } } }, {}, [{ resource: "cpu", wanted: 9000 }]],
  [
    "pod affinity",
    { affinity: { podAffinity: { [REQUIRED]: [near("db")] } } },
    {},
    [{ rule: "pod-affinity", at: 0, domain: "node-1" }],
  ],
  [
    "nothing, for the first of a group that wants to be together",
    { affinity: { podAffinity: { [REQUIRED]: [near("web")] } } },
    {},
    [],
  ],
  [
    "anti-affinity",
    { affinity: { podAntiAffinity: { [REQUIRED]: [near("old", zone)] } } },
    { given: [onFirst("old")] },
    [{ rule: "pod-anti-affinity", domain: "zone-a", blocker: { name: "old" } }],
  ],
  [
    "the anti-affinity of a pod that is there",
    {},
    { given: [onFirst("old", { affinity: { podAntiAffinity: { [REQUIRED]: [near("web")] } } })] },
    [{ rule: "existing-anti-affinity", blocker: { name: "old" } }],
  ],
  [
    "skew",
    spreading(),
    { given: [onFirst("old", {}, { labels: { app: "web" } })] },
    [{ rule: "spread", domain: "zone-a", count: 1, least: 0, skew: 2 }],
  ],
  [
    "nothing, when the emptier zones are ruled out anyway",
    { ...spreading(), nodeSelector: { [zone]: "zone-a" } },
    { given: [onFirst("old", {}, { labels: { app: "web" } })] },
    [],
  ],
  ["a missing topology label", spreading({ topologyKey: "rack" }), {}, [{ rule: "spread-label" }]],
  ["a missing claim", mounting("data"), {}, [{ rule: "claim", claim: "data", problem: "missing" }]],
  [
    "a volume's node affinity",
    mounting("data"),
    {
      given: bound("data", {
        nodeAffinity: {
          required: { nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: "In", values: ["zone-b"] }] }] },
        },
      }),
    },
    [{ rule: "volume-affinity", volume: "data" }],
  ],
  [
    "a volume's zone",
    mounting("data"),
    { given: bound("data", { labels: { [zone]: "zone-b__zone-c" } }) },
    [{ rule: "volume-zone", wanted: ["zone-b", "zone-c"], found: "zone-a" }],
  ],
  [
    "a ReadWriteOncePod claim that is used elsewhere",
    mounting("data"),
    {
      given: [...bound("data", { mode: "ReadWriteOncePod" }), pod("old", { ...mounting("data"), nodeName: "node-2" })],
    },
    [{ rule: "claim-in-use", blocker: { name: "old" } }],
  ],
  [
    "the attach limit",
    mounting("new"),
    {
      given: [
        ...bound("new"),
        ...bound("old"),
        onFirst("old", mounting("old")),
        {
          apiVersion: "storage.k8s.io/v1",
          kind: "CSINode",
          metadata: { name: "node-1" },
          spec: { drivers: [{ name: "disk.example.com", nodeID: "1", allocatable: { count: 1 } }] },
        },
      ],
    },
    [{ rule: "attach-limit", wanted: 1, attached: 1, limit: 1 }],
  ],
  ["nothing, for a placed pod that fills its own node", { ...requesting({ cpu: "8" }), nodeName: "node-1" }, {}, []],
])("a node's reasons name %s", (_, spec, setting, reasons) => {
  expect(explained(spec, setting).nodes[0]).toMatchObject({ feasible: reasons.length === 0, reasons });
});

test("the message counts each node under its first failure, and the tally under all", () => {
  const { message, fit } = explained({ ...requesting({ cpu: "9" }), nodeSelector: { [zone]: "zone-a" } });
  expect(message).toBe(
    "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) didn't match Pod's node affinity/selector. no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling.",
  );
  expect(Object.fromEntries(fit.barredBy)).toEqual({ resource: 3, "node-selector": 2 });
});

const quarter = requesting({ cpu: "2", memory: "4Gi" });
const strategy = (scoringStrategy) => ({
  profile: { pluginConfig: [{ name: "NodeResourcesFit", args: { scoringStrategy } }] },
});

test.each([
  ["NodeResourcesFit", "free room", quarter, {}, [81, 81]],
  ["NodeResourcesFit", "assumed requests", {}, { given: [onFirst("old")] }, [97, 98]],
  ["NodeResourcesFit", "MostAllocated", quarter, strategy({ type: "MostAllocated" }), [18, 18]],
  [
    "NodeResourcesFit",
    "a shape",
    quarter,
    strategy({
      type: "RequestedToCapacityRatio",
      requestedToCapacityRatio: {
        shape: [
          { utilization: 0, score: 0 },
          { utilization: 50, score: 10 },
        ],
      },
    }),
    [37, 37],
  ],
  [
    "NodeResourcesFit",
    "a weight",
    quarter,
    { profile: { plugins: { score: { enabled: [{ name: "NodeResourcesFit", weight: 3 }] } } } },
    [243, 243],
  ],
  ["NodeResourcesBalancedAllocation", "even use", quarter, {}, [93, 93]],
  [
    "TaintToleration",
    "PreferNoSchedule",
    {},
    { first: { spec: { taints: [{ key: "spot", effect: "PreferNoSchedule" }] } } },
    [0, 300],
  ],
  [
    "NodeAffinity",
    "preferences",
    {
      affinity: {
        nodeAffinity: {
          [PREFERRED]: [
            { weight: 5, preference: { matchExpressions: [{ key: zone, operator: "In", values: ["zone-a"] }] } },
          ],
        },
      },
    },
    {},
    [200, 0],
  ],
  [
    "InterPodAffinity",
    "rivals",
    { affinity: { podAntiAffinity: { [PREFERRED]: [{ weight: 5, podAffinityTerm: near("old") }] } } },
    { given: [onFirst("old")] },
    [0, 200],
  ],
  [
    "PodTopologySpread",
    "crowding",
    spreading({ whenUnsatisfiable: "ScheduleAnyway" }),
    { given: [onFirst("old", {}, { labels: { app: "web" } })] },
    [0, 200],
  ],
  [
    "ImageLocality",
    "a large image",
    {},
    { first: { status: { images: [{ names: ["app:1"], sizeBytes: 1500 * 2 ** 20 }] } } },
    [48, 0],
  ],
])("%s scores by %s", (plugin, _, spec, setting, scores) => {
  expect(
    explained(spec, setting)
      .nodes.slice(0, 2)
      .map((node) => node.scores[plugin]),
  ).toEqual(scores);
});

test("a profile can switch a filter off, and add node affinity", () => {
  const addedAffinity = {
    [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: "In", values: ["zone-b"] }] }] },
  };
  const profile = {
    plugins: { filter: { disabled: [{ name: "NodeResourcesFit" }] } },
    pluginConfig: [{ name: "NodeAffinity", args: { addedAffinity } }],
  };
  expect(explained(requesting({ cpu: "99" }), { profile }).nodes.map(({ feasible }) => feasible)).toEqual([
    false,
    true,
    false,
  ]);
});
