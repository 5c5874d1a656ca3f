// Whether the controllers cost time in proportion to the pods that they touch: each case at two sizes, ten times apart.
import { DaemonSets, Deployments, Jobs, Nodes, Pods, StatefulSets } from "../src/api/generated/resources.ts";
import type { DaemonSet, Deployment, PodTemplateSpec, StatefulSet } from "../src/api/generated/types.ts";
import { isActive, isReady } from "../src/api/pod-state.ts";
import type { Resource } from "../src/api/resource.ts";
import { countOf } from "../src/base/collections.ts";
import { ControlPlane } from "../src/cluster/control-plane.ts";
import { nodesOfPool } from "../src/cluster/node-pool.ts";
import { failNode } from "../src/kubelet/node-status.ts";
import { report } from "./support/measure.ts";
import { benchDeployment } from "./support/workload.ts";

const { metadata, spec } = benchDeployment("web", 0);
const { selector, template } = spec;
const NAME = { namespace: "default", name: "web" };

interface Case {
  readonly name: string;
  readonly size: number;
  /** Builds the cluster, untimed, and returns the change to time. */
  prepare(cluster: ControlPlane, size: number): () => void;
  /** The pods that must be ready at the end. */
  ready(size: number): number;
}

function addNodes(cluster: ControlPlane, count: number): void {
  for (const node of nodesOfPool({ name: "node", count })) cluster.api.create(Nodes, node);
}

function changeImage<T extends Deployment | StatefulSet | DaemonSet>(
  { api }: ControlPlane,
  resource: Resource<T>,
): void {
  const workload = api.get(resource, NAME);
  const containers = template.spec.containers.map((container) => ({ ...container, image: "web:2" }));
  const next: PodTemplateSpec = { ...template, spec: { containers } };
  api.update(resource, { ...workload, spec: { ...workload.spec, template: next } });
}

function rollingUpdate(name: string, maxSurge: number | string, maxUnavailable: number | string): Case {
  return {
    name,
    size: 10_000,
    ready: (size) => size,
    prepare(cluster, replicas) {
      addNodes(cluster, replicas / 20);
      const strategy = { rollingUpdate: { maxSurge, maxUnavailable } };
      cluster.api.create(Deployments, { metadata, spec: { ...spec, replicas, strategy } });
      return () => changeImage(cluster, Deployments);
    },
  };
}

function onDaemonSet(name: string, ready: Case["ready"], change: (cluster: ControlPlane, size: number) => void): Case {
  return {
    name,
    size: 5000,
    ready,
    prepare(cluster, size) {
      addNodes(cluster, size);
      cluster.api.create(DaemonSets, { metadata, spec: { selector, template } });
      return () => change(cluster, size);
    },
  };
}

const CASES: readonly Case[] = [
  rollingUpdate("rolling update, by 25%", "25%", "25%"),
  rollingUpdate("rolling update, one at a time", 1, 0),
  {
    name: "DaemonSet, created",
    size: 5000,
    ready: (size) => size,
    prepare(cluster, size) {
      addNodes(cluster, size);
      return () => cluster.api.create(DaemonSets, { metadata, spec: { selector, template } });
    },
  },
  onDaemonSet(
    "DaemonSet, updated node by node",
    (size) => size,
    (cluster) => changeImage(cluster, DaemonSets),
  ),
  onDaemonSet(
    "DaemonSet, a tenth of nodes tainted in turn",
    (size) => size * 0.9,
    (cluster, size) => {
      for (const node of cluster.store.list(Nodes).slice(0, size / 10)) {
        cluster.api.update(Nodes, { ...node, spec: { ...node.spec, taints: [{ key: "off", effect: "NoExecute" }] } });
        cluster.settle();
      }
    },
  ),
  {
    name: "a third of the nodes lost",
    size: 5000,
    ready: (size) => 2 * size + size - Math.floor(size / 3),
    prepare(cluster, size) {
      addNodes(cluster, size);
      cluster.api.create(DaemonSets, { metadata, spec: { selector, template } });
      cluster.api.create(Deployments, benchDeployment("api", 2 * size));
      return () => {
        const lost = cluster.store.list(Nodes).filter((_, at) => at % 3 === 2);
        for (const {
          metadata: { name },
        } of lost)
          failNode(cluster, name);
      };
    },
  },
  {
    name: "ordered StatefulSet, updated",
    size: 5000,
    ready: (size) => size,
    prepare(cluster, replicas) {
      addNodes(cluster, replicas / 20);
      cluster.api.create(StatefulSets, { metadata, spec: { selector, template, replicas } });
      return () => changeImage(cluster, StatefulSets);
    },
  },
  {
    name: "indexed Job, ten pods at a time",
    size: 10_000,
    ready: () => 0,
    prepare(cluster, completions) {
      addNodes(cluster, 10);
      const once = { ...template, spec: { ...template.spec, restartPolicy: "Never" as const } };
      return () =>
        cluster.api.create(Jobs, {
          metadata,
          spec: { template: once, completions, parallelism: 10, completionMode: "Indexed" },
        });
    },
  },
];

function measure({ name, prepare, ready }: Case, size: number): Record<string, number> {
  const cluster = new ControlPlane({ now: Date.UTC(2026, 0, 1), recordEvents: true });
  const change = prepare(cluster, size);
  cluster.settle();
  const touched = new Set<string | undefined>();
  cluster.store.onWrite(Pods, (before, after) => void touched.add((after ?? before)?.metadata.uid));
  const start = process.cpuUsage();
  change();
  cluster.settle();
  const { user, system } = process.cpuUsage(start);
  const found = countOf(cluster.store.list(Pods), (pod) => isActive(pod) && isReady(pod));
  if (found !== ready(size)) throw new Error(`${name}: ${found} pods are ready, not ${ready(size)}`);
  return {
    size,
    "pods touched": touched.size,
    "CPU s": (user + system) / 1e6,
    "µs a pod": (user + system) / touched.size,
  };
}

for (const each of CASES.filter(({ name }) => name.includes(process.argv[2] ?? ""))) {
  // The first run only warms the compiler.
  measure(each, each.size / 10);
  for (const size of [each.size / 10, each.size]) report(each.name, measure(each, size));
}
