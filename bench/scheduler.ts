// The scheduler by itself: microseconds a pod, with the store's write included. Usage: npx tsx bench/scheduler.ts [NODES]
import { Nodes, Pods, ReplicaSets } from "../src/api/generated/resources.ts";
import type { Deployment, PodSpec } from "../src/api/generated/types.ts";
import type { Draft } from "../src/api/object.ts";
import { LABELS } from "../src/api/well-known.ts";
import { countOf } from "../src/base/collections.ts";
import { ControlPlane } from "../src/cluster/control-plane.ts";
import { needsNode, schedulerControllers } from "../src/scheduler/controller.ts";
import { podsByNode } from "../src/store/indexes.ts";
import { report, timed } from "./support/measure.ts";
import { benchDeployment, benchDeployments, benchNodes } from "./support/workload.ts";

const NODES = Number(process.argv[2] ?? 5000);

function emptyCluster(): ControlPlane {
  const cluster = new ControlPlane({ now: 0, controllers: schedulerControllers(undefined) });
  for (const node of benchNodes(NODES)) cluster.api.restore(Nodes, node);
  return cluster;
}

/** Stores each Deployment's ReplicaSet and pods, as its controllers would, and returns how many pods that made. */
function addPods({ api, store }: ControlPlane, deployments: readonly Draft<Deployment>[]): number {
  const before = store.count(Pods);
  for (const { metadata, spec } of deployments) {
    const { replicas = 1, selector, template } = spec;
    const { apiVersion, kind, metadata: set } = api.restore(ReplicaSets, { metadata, spec: { selector } });
    const ownerReferences = [{ apiVersion, kind, name: set.name, uid: set.uid, controller: true }];
    const podSpec = { ...template.spec, terminationGracePeriodSeconds: 0 };
    for (let at = 0; at < replicas; at++) {
      const name = `${set.name}-${at}`;
      const identity = { ...set, name, uid: name, labels: template.metadata?.labels, ownerReferences };
      store.put(Pods, { apiVersion: "v1", kind: "Pod", metadata: identity, spec: podSpec, status: {} });
    }
  }
  return store.count(Pods) - before;
}

async function measure(
  name: string,
  deployments: readonly Draft<Deployment>[],
  cluster = emptyCluster(),
): Promise<ControlPlane> {
  const pods = addPods(cluster, deployments);
  const seconds = await timed(() => cluster.settle());
  const pending = countOf(cluster.store.list(Pods), needsNode);
  report(name, { pods, pending, "µs/pod": (1e6 * seconds) / pods, rssMB: process.memoryUsage.rss() / 2 ** 20 });
  return cluster;
}

const asking = (cpu: string): Partial<PodSpec> => ({ containers: [{ name: "app", resources: { requests: { cpu } } }] });

const several = (count: number, make: (at: number) => Draft<Deployment>): Draft<Deployment>[] =>
  Array.from({ length: count }, (_, at) => make(at));

/** A rule that no other Deployment has. */
function avoiding(at: number): Partial<PodSpec> {
  const matchExpressions = [{ key: LABELS.zone, operator: "NotIn" as const, values: [`zone-${at}`] }];
  return {
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
    },
  };
}

const mixed = await measure("mixed rules, up to 60 replicas", benchDeployments(4 * NODES, { mostReplicas: 60 }));

const trials = Math.min(1000, NODES / 2);
const seconds = await timed(() => {
  for (let at = 1; at <= trials; at++) {
    mixed.trial(() => {
      mixed.store.remove(Nodes, { name: `general-${at}` });
      for (const pod of mixed.store.lookup(podsByNode, `general-${at}`)) {
        mixed.store.put(Pods, { ...pod, spec: { ...pod.spec, nodeName: undefined } });
      }
      mixed.settle();
    });
  }
});
report("a trial that moves one node's pods", { trials, "µs/trial": (1e6 * seconds) / trials });

await measure("no two pods alike", benchDeployments(NODES, { mostReplicas: 1 }));
await measure("replicas that fit nowhere", [benchDeployment("huge", NODES, asking("100"))]);
await measure(
  "distinct pods that fit nowhere",
  several(NODES, (at) => benchDeployment(`huge-${at}`, 1, asking(`${100 + at}`))),
);

const full = await measure("filling every general node", [benchDeployment("low", 6 * NODES, asking("4"))]);
await measure("replicas that preempt", [benchDeployment("high", NODES, { ...asking("8"), priority: 10 })], full);
const distinctPreemptors = several(NODES / 10, (at) =>
  benchDeployment(`top-${at}`, 1, { ...asking(`${6000 + at}m`), priority: 20 }),
);
await measure("distinct pods that preempt", distinctPreemptors, full);

await measure(
  "30 pods and one distinct rule a node",
  several(NODES, (at) => benchDeployment(`app-${at}`, 30, avoiding(at))),
);
