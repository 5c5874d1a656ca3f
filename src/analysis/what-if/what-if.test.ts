import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { deployment, pod, requesting, START, service } from "../../../test/support/cluster.ts";
import { Deployments, Nodes, Pods } from "../../api/generated/resources.ts";
import { LABELS } from "../../api/well-known.ts";
import { documentOf } from "../../cluster/document.ts";
import { documentsOfPools, parsePool } from "../../cluster/pool-notation.ts";
import { patched } from "../fixes/edits.ts";
import { capacity } from "./capacity.ts";
import { drain } from "./drain.ts";
import { assumptionsOf, setStage } from "./rehearsal.ts";
import { survive } from "./survive.ts";

const stage = (pools, ...objects) =>
  setStage({
    documents: [
      ...documentsOfPools(pools.split(" ").map(parsePool)),
      ...objects.map((json) => documentOf(json, { type: "file", name: "in.yaml" })),
    ],
    options: { now: START },
  });

const labelSelector = (app) => ({ matchLabels: { app } });
const apart = (app, topologyKey = LABELS.hostname) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: labelSelector(app) }],
    },
  },
});
const drawnTo = (name) => ({
  affinity: {
    nodeAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 100, preference: { matchFields: [{ key: "metadata.name", operator: "In", values: [name] }] } },
      ],
    },
  },
});
const budget = (name, spec) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name },
  spec: { selector: labelSelector(name), ...spec },
});
const as = (kind, manifest) => ({ ...manifest, kind });
const daemons = (spec) => as("DaemonSet", JSON.parse(JSON.stringify(deployment("agent", undefined, spec))));
const operated = (name, nodeName) => {
  const ownerReferences = [{ apiVersion: "db.example/v1", kind: "Cluster", name: "pg", uid: "pg", controller: true }];
  return {
    ...pod(name, { nodeName, ...apart("pg") }, { labels: { app: "pg" }, ownerReferences }),
    status: { phase: "Running" },
  };
};
const harmIn = (scene, options) => survive(scene, options).results[0].workloads[0];

describe("survive", () => {
  test("finds no harm in replicas that are spread, and groups the failures", () => {
    const { tried, results } = survive(
      stage("6", deployment("web", 3, apart("web", LABELS.hostname)), service("web"), daemons({})),
      { by: ["node"] },
    );
    expect(tried).toEqual([{ by: "node", domains: 6, failures: 6, possible: 6 }]);
    expect(results.map(({ severity, failures }) => [severity, failures.length])).toEqual([["none", 6]]);
  });

  test("calls it an error when all replicas go at once, names the Service and the budget, and its fix works", () => {
    const web = deployment("web", 2, drawnTo("node-1"));
    const [worst] = survive(stage("3", web, service("web"), budget("web", { minAvailable: 1 })), {
      by: ["node"],
    }).results;
    expect(worst).toMatchObject({
      severity: "error",
      failures: [["node-1"]],
      workloads: [{ workload: "Deployment/default/web", before: 2, atOnce: 0, running: 2 }],
      services: [{ service: "Service/default/web", forGood: false }],
      budgets: [{ healthy: 0, needed: 1, forGood: false }],
    });
    const fixed = patched(web, worst.workloads[0].fixes[0].patch);
    expect(survive(stage("3", fixed), { by: ["node"] }).results.map(({ severity }) => severity)).toEqual(["none"]);
  });

  test("only warns of a single replica", () =>
    expect(harmIn(stage("3", deployment("web", 1)))).toMatchObject({ severity: "warning", atOnce: 0, running: 1 }));

  test("counts a failed zone in a spread, as Kubernetes does", () => {
    const topologySpreadConstraints = [
      { maxSkew: 1, topologyKey: LABELS.zone, whenUnsatisfiable: "DoNotSchedule", labelSelector: labelSelector("web") },
    ];
    const harm = harmIn(stage("3", deployment("web", 6, { topologySpreadConstraints })), { by: [LABELS.zone] });
    expect(harm).toMatchObject({ severity: "warning", atOnce: 4, running: 4, pending: 2, why: { cause: "pending" } });
    expect(harm.fixes[0].outcome).toBe("6 of 6 run");
  });

  test.each([
    ["a StatefulSet's pod", as("StatefulSet", deployment("db", 1)), "terminating"],
    ["a bare pod", pod("bare"), "no-owner"],
    ["a pod that tolerates all", deployment("web", 1, { tolerations: [{ operator: "Exists" }] }), "tolerated"],
  ])("says why %s never comes back", (_, manifest, cause) =>
    expect(harmIn(stage("3", manifest))).toMatchObject({ running: 0, why: { cause } }),
  );

  test("releases a StatefulSet's pod by the out-of-service taint", () => {
    expect(harmIn(stage("3", as("StatefulSet", deployment("db", 1)))).fixes[0].summary).toContain("out-of-service");
  });

  test("replaces an operator's pods like for like, and says so", () => {
    const pods = [operated("pg-1", "node-1"), operated("pg-2", "node-2")];
    const [roomy, tight] = [stage("3", ...pods), stage("2", ...pods)];
    expect(assumptionsOf(roomy.cluster.store)).toEqual([
      expect.stringContaining("2 pods whose owner is a custom resource"),
    ]);
    expect(harmIn(roomy)).toBeUndefined();
    expect(harmIn(tight)).toMatchObject({ workload: "Cluster/default/pg", running: 1, why: { cause: "pending" } });
  });

  test("finds the pair that holds a workload among more pairs than it can try", () => {
    const { tried, results } = survive(stage("70", deployment("web", 2, apart("web"))), { by: ["node"], failures: 2 });
    expect([tried[0].possible, results[0].severity]).toEqual([2415, "error"]);
  });
});

describe("drain", () => {
  test("moves the pods one by one within their budget, and leaves the daemons", () => {
    const { cluster } = stage(
      "2",
      deployment("web", 3, drawnTo("node-1")),
      budget("web", { maxUnavailable: 1 }),
      daemons({}),
    );
    const [step] = drain(cluster, ["node-1"]).steps;
    expect(step).toMatchObject({ finishes: true, staying: 1, shortages: [] });
    expect(step.moves.map(({ to }) => to)).toEqual(["node-2", "node-2", "node-2"]);
  });

  test("is blocked by a budget once a replacement finds no node", () => {
    const { cluster } = stage("3", deployment("web", 3, apart("web")), budget("web", { maxUnavailable: 1 }));
    expect(drain(cluster, ["node-1", "node-2"]).steps[0]).toMatchObject({
      finishes: false,
      moves: [{ from: "node-1", to: undefined }],
      blockers: [{ from: "node-2", cause: "budget" }],
      shortages: [{ before: 3, running: 2, why: { cause: "pending" } }],
    });
    expect(drain(cluster, ["node-1", "node-2", "node-3"], { rolling: 1 })).toMatchObject({
      finishes: true,
      steps: { length: 3 },
    });
    expect(drain(cluster, ["node-1", "node-2", "node-3"], { rolling: 2 })).toMatchObject({
      finishes: false,
      unreached: ["node-3"],
    });
  });

  test("goes by a dumped budget's count where the pods' owner is not there to ask", () => {
    const conditions = [{ type: "Ready", status: "True" }];
    const pods = ["1", "2"].map((at) => ({
      ...operated(`pg-${at}`, `node-${at}`),
      status: { phase: "Running", conditions },
    }));
    const dumped = { ...budget("pg", { maxUnavailable: 1 }), status: { expectedPods: 2 } };
    expect(drain(stage("4", ...pods, dumped).cluster, ["node-1", "node-2"]).steps[0]).toMatchObject({
      finishes: true,
      shortages: [],
    });
  });

  test("is blocked by a bare pod and by local data, unless they are allowed to go", () => {
    const { cluster } = stage("2", pod("bare", { nodeName: "node-1", volumes: [{ name: "scratch", emptyDir: {} }] }));
    expect(drain(cluster, ["node-1"]).steps[0].blockers.map(({ cause }) => cause)).toEqual(["bare-pod", "local-data"]);
    expect(drain(cluster, ["node-1"], { force: true, deleteEmptydirData: true }).finishes).toBe(true);
  });
});

describe("capacity", () => {
  const web = (cluster) => cluster.store.get(Deployments, { namespace: "default", name: "web" });

  test("is the number that runs when far more are asked for", () =>
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 5 }),
        fc.integer({ min: 200, max: 3000 }),
        fc.boolean(),
        (nodes, milli, isApart) => {
          const manifest = (replicas) =>
            deployment("web", replicas, { ...requesting({ cpu: `${milli}m` }), ...(isApart && apart("web")) });
          const { cluster } = stage(`${nodes},cpu=4`, manifest(1));
          const flooded = stage(`${nodes},cpu=4`, manifest(120)).cluster.store.list(Pods);
          expect(capacity(cluster, { shapes: [web(cluster)] }).headroom[0].more + 1).toBe(
            flooded.filter(({ spec }) => spec.nodeName).length,
          );
        },
      ),
      { numRuns: 12 },
    ));

  test("fits several shapes each alone and together", () => {
    const { headroom } = capacity(stage("1,cpu=12").cluster, {
      shapes: [{ requests: { cpu: "1" } }, { requests: { cpu: "3" } }],
    });
    expect(headroom.map(({ more }) => more)).toEqual([12, 4, 3]);
  });

  test.each([
    [
      "refused",
      2,
      { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "few" }, spec: { hard: { pods: "3" } } },
    ],
    ["preemption", 4, pod("low", requesting({ cpu: "3" }))],
  ])("ends where a pod is %s", (cause, more, other) => {
    const { cluster } = stage(
      "1",
      deployment("web", 1, { ...requesting({ cpu: "1" }), priorityClassName: "system-cluster-critical" }),
      other,
    );
    expect(capacity(cluster, { shapes: [web(cluster)] }).headroom[0]).toMatchObject({ more, limit: { cause } });
  });

  test("counts the daemons of the nodes that the pending pods need", () => {
    const { cluster } = stage(
      "1,cpu=4",
      daemons(requesting({ cpu: "2" })),
      deployment("web", 7, requesting({ cpu: "1" })),
      pod("odd", { nodeSelector: { a: "b" } }),
    );
    expect(capacity(cluster)).toMatchObject({ pending: 6, needed: [{ pool: "node", nodes: 3, stillPending: 1 }] });
  });

  test("removes nodes as long as every pod runs", () => {
    expect(capacity(stage("5", deployment("web", 3, apart("web"))).cluster, { removable: {} }).removable).toHaveLength(
      2,
    );
  });

  test("calls memory stranded where the CPU is used up", () => {
    const { pools } = capacity(
      stage(
        "small:1,cpu=1,memory=4Gi large:1",
        pod("web", { nodeName: "small-1", ...requesting({ cpu: "1", memory: "1Gi" }) }),
      ).cluster,
    );
    expect(pools.map(({ name, resources }) => [name, resources.memory.stranded / 2 ** 30])).toEqual([
      ["large", 0],
      ["small", 3],
    ]);
  });
});

test("what-ifs leave the cluster as it was", () => {
  const scene = stage(
    "3,cpu=2",
    deployment("web", 7, requesting({ cpu: "1" })),
    as("StatefulSet", deployment("db", 1)),
  );
  const objects = () => new Set([Pods, Nodes, Deployments].flatMap((resource) => scene.cluster.store.list(resource)));
  const [before, first] = [objects(), survive(scene)];
  drain(scene.cluster, ["node-1", "node-2"], { rolling: 1 });
  capacity(scene.cluster, { shapes: [{ requests: { cpu: "1" } }], removable: {} });
  expect(objects()).toEqual(before);
  expect(survive(scene).results.map(({ failures }) => failures)).toEqual(first.results.map(({ failures }) => failures));
});
