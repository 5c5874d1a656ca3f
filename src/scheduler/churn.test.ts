// Whatever the scheduler keeps between pods must agree with a fresh look at the same objects.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Namespaces, Nodes, Pods, Services } from "../api/generated/resources.ts";
import { LABELS } from "../api/well-known.ts";
import { sumOf } from "../base/collections.ts";
import { Random } from "../base/random.ts";
import { ControlPlane } from "../cluster/control-plane.ts";
import { defaultConfig } from "./config.ts";
import { needsNode, schedulerControllers } from "./controller.ts";
import { decide } from "./decide.ts";
import { countFeasibleNodes, explainPod } from "./explain.ts";

const TOPOLOGIES = [LABELS.hostname, LABELS.zone, "rack"];

function churner(seed, controllers, nodeCount) {
  const random = new Random(seed);
  const cluster = new ControlPlane({ now: 0, seed, controllers });
  const { store } = cluster;
  const pick = (items) => items[random.below(items.length)];
  const maybe = (oneIn, make) => (random.below(oneIn) === 0 ? make() : undefined);
  const nodeName = () => `n${random.below(nodeCount)}`;
  const labels = () => ({ app: pick(["web", "web", "web", "db"]), tier: pick(["a", "b"]) });
  const labelSelector = () =>
    pick([
      { matchLabels: { app: pick(["web", "db"]) } },
      { matchExpressions: [{ key: "tier", operator: "NotIn", values: ["a"] }] },
    ]);
  const term = () => ({
    labelSelector: labelSelector(),
    topologyKey: pick(TOPOLOGIES),
    namespaceSelector: maybe(4, () => ({ matchLabels: { team: "red" } })),
  });
  const terms = () => ({
    requiredDuringSchedulingIgnoredDuringExecution: maybe(6, () => [term()]),
    preferredDuringSchedulingIgnoredDuringExecution: maybe(4, () => [
      { weight: 1 + random.below(100), podAffinityTerm: term() },
    ]),
  });
  const constraint = () => ({
    maxSkew: pick([1, 2]),
    topologyKey: pick(TOPOLOGIES),
    whenUnsatisfiable: pick(["DoNotSchedule", "ScheduleAnyway"]),
    nodeTaintsPolicy: maybe(3, () => "Honor"),
    labelSelector: labelSelector(),
  });
  const template = () => ({
    metadata: { namespace: pick(["one", "one", "one", "two"]), labels: labels() },
    spec: {
      priority: pick([0, 0, 10]),
      containers: [
        {
          name: "app",
          image: pick(["a:1", "b:1"]),
          resources: { requests: { cpu: pick(["50m", "100m", "2"]) } },
          ports: maybe(8, () => [{ hostPort: 80 }]),
        },
      ],
      nodeSelector: maybe(4, () => ({ disk: "ssd" })),
      tolerations: maybe(2, () => [{ operator: "Exists" }]),
      affinity: { podAffinity: terms(), podAntiAffinity: terms() },
      topologySpreadConstraints: maybe(2, () => [constraint()]),
    },
  });
  const templates = Array.from({ length: 6 }, template);
  let made = 0;
  const newPod = ({ metadata, spec } = pick(templates)) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { ...metadata, name: `p${++made}`, uid: `${made}` },
    spec,
    status: {},
  });
  const place = (pod, nodeName) => store.put(Pods, { ...pod, spec: { ...pod.spec, nodeName } });
  const putNode = (name = nodeName()) =>
    store.put(Nodes, {
      metadata: {
        name,
        labels: {
          [LABELS.hostname]: name,
          [LABELS.zone]: pick(["x", "y", "z", "z", undefined]),
          rack: `r${random.below(9)}`,
          disk: pick(["ssd", "hdd"]),
        },
      },
      spec: {
        unschedulable: maybe(12, () => true),
        taints: maybe(4, () => [{ key: "t", effect: pick(["NoSchedule", "PreferNoSchedule"]) }]),
      },
      status: {
        allocatable: { cpu: pick(["4", "16"]), memory: "8Gi", pods: "30" },
        images: maybe(4, () => [{ names: ["a:1"], sizeBytes: 9e8 }]),
      },
    });
  const withPod = (change) => () => {
    const pod = pick(store.list(Pods));
    if (pod) change(pod);
  };
  const changes = [
    () => putNode(),
    () => store.remove(Nodes, { name: nodeName() }),
    () => store.put(Namespaces, { metadata: { name: pick(["one", "two"]), labels: { team: pick(["red", "blue"]) } } }),
    () =>
      store.put(Services, {
        metadata: { name: "s", namespace: "one" },
        spec: { selector: { app: pick(["web", "db"]) } },
      }),
    ...Array(3).fill(() => place(newPod(), nodeName())),
    ...Array(5).fill(withPod((pod) => store.remove(Pods, pod.metadata))),
    () => store.put(Pods, { ...newPod(), status: { nominatedNodeName: nodeName() } }),
    withPod((pod) => store.put(Pods, { ...pod, metadata: { ...pod.metadata, labels: labels() } })),
    withPod((pod) => store.put(Pods, { ...pod, status: { ...pod.status, phase: pick(["Running", "Failed"]) } })),
    withPod((pod) =>
      store.put(Pods, { ...pod, metadata: { ...pod.metadata, deletionTimestamp: "2026-01-01T00:00:00Z" } }),
    ),
  ];
  for (const name of ["one", "two"]) store.put(Namespaces, { metadata: { name } });
  for (let at = 0; at < nodeCount; at++) putNode(`n${at}`);
  const plain = { metadata: { namespace: "one", labels: { app: "web" } }, spec: { containers: [] } };
  for (let at = 0; at < 5 * nodeCount; at++) place(newPod(plain), nodeName());
  return { cluster, random, pick, templates, newPod, place, change: () => pick(changes)() };
}

/** Which of several pods in the way is named is left open. */
const verdictsOf = ({ nodes, message }) => ({
  message,
  nodes: nodes.map(({ node, scores, reasons }) => [
    node.metadata.name,
    scores,
    reasons.map(({ blocker, term, ...rest }) => JSON.stringify(rest)).sort(),
  ]),
});

test("after churn and trials, each replica goes to a best node by a recount", () => {
  const property = fc.property(fc.nat(), (seed) => {
    const { cluster, random, pick, templates, newPod, place, change } = churner(seed, [], 16);
    function placeReplicas() {
      const template = pick(templates);
      for (let replica = 0; replica < 4; replica++) {
        const pod = newPod(template);
        const recount = explainPod({ store: cluster.store.fork() }, pod);
        const totals = new Map(
          recount.nodes
            .filter(({ feasible }) => feasible)
            .map(({ node, scores }) => [node, sumOf(Object.values(scores), Number)]),
        );
        const { node, message } = decide(cluster, pod, defaultConfig().profiles[0]);
        expect(message).toBe(recount.message);
        expect(countFeasibleNodes(cluster, pod)).toBe(totals.size);
        expect(JSON.stringify(verdictsOf(explainPod(cluster, pod)))).toBe(JSON.stringify(verdictsOf(recount)));
        if (node) expect(totals.get(node)).toBe(Math.max(...totals.values()));
        if (node) place(pod, node.metadata.name);
        if (random.below(2) === 0) change();
      }
    }
    for (let round = 0; round < 12; round++) {
      if (random.below(3) === 0) cluster.trial(placeReplicas);
      else placeReplicas();
    }
  });
  fc.assert(property, { numRuns: Number(process.env.RUNS ?? 40), endOnFailure: true });
});

test("no pod is left waiting once a change has made room for it", () => {
  const property = fc.property(fc.nat(), (seed) => {
    const { cluster, random, newPod, change } = churner(seed, schedulerControllers(undefined), 5);
    function step() {
      if (random.below(3) === 0) cluster.store.put(Pods, newPod());
      else change();
      expect(cluster.settle({ maxSteps: 10_000 })).toBe(true);
      const stranded = cluster.store.list(Pods).filter((pod) => needsNode(pod) && countFeasibleNodes(cluster, pod) > 0);
      expect(stranded).toEqual([]);
    }
    for (let round = 0; round < 80; round++) {
      if (random.below(5) === 0) cluster.trial(step);
      else step();
    }
  });
  fc.assert(property, { numRuns: Number(process.env.RUNS ?? 60), endOnFailure: true });
});

test("a trial leaves no trace in where later pods go", () => {
  const placements = (withTrials) => {
    const { cluster, newPod } = churner(7, schedulerControllers(undefined), 16);
    const pods = Array.from({ length: 40 }, () => newPod());
    return pods.map((pod, at) => {
      const tryOut = () => {
        cluster.store.remove(Nodes, { name: `n${at % 16}` });
        for (const other of pods.slice(at, at + 3)) cluster.store.put(Pods, other);
        cluster.settle();
      };
      if (withTrials && at > 0) cluster.trial(tryOut);
      cluster.store.put(Pods, pod);
      cluster.settle();
      return cluster.store.get(Pods, pod.metadata).spec.nodeName;
    });
  };
  expect(placements(true)).toEqual(placements(false));
});
