import type { Deployment, LabelSelector, Node, PodSpec } from "../../src/api/generated/types.ts";
import type { Draft } from "../../src/api/object.ts";
import { LABELS } from "../../src/api/well-known.ts";
import { Random } from "../../src/base/random.ts";
import { nodesOfPool } from "../../src/cluster/node-pool.ts";

type Rules = (labelSelector: LabelSelector) => Partial<PodSpec>;

const RULES: readonly Rules[] = [
  () => ({}),
  () => ({ nodeSelector: { pool: "large" }, tolerations: [{ key: "pool", operator: "Exists" }] }),
  (labelSelector) => ({
    topologySpreadConstraints: [
      { maxSkew: 2, topologyKey: LABELS.zone, whenUnsatisfiable: "DoNotSchedule", labelSelector },
    ],
  }),
  (labelSelector) => ({
    affinity: {
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: LABELS.hostname, labelSelector }],
      },
    },
  }),
];

/** Three quarters are general nodes; the rest are larger, and tainted. */
export function benchNodes(count: number): Draft<Node>[] {
  const large = Math.floor(count / 4);
  return [
    ...nodesOfPool({ name: "general", count: count - large, resources: { cpu: "32", memory: "128Gi" } }),
    ...nodesOfPool({
      name: "large",
      count: large,
      resources: { cpu: "64", memory: "256Gi" },
      labels: { pool: "large" },
      taints: [{ key: "pool", value: "large", effect: "NoSchedule" }],
    }),
  ].map((node) => ({ apiVersion: "v1", kind: "Node", ...node }));
}

export function benchDeployment(name: string, replicas: number, rules: Partial<PodSpec> = {}): Draft<Deployment> {
  const labels = { app: name };
  const containers = [{ name: "app", image: `${name}:1`, resources: { requests: { cpu: "100m", memory: "128Mi" } } }];
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: "default" },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers, ...rules } },
    },
  };
}

/** Deployments of up to `mostReplicas` each, with mixed sizes and placement rules, that add up to `pods`. */
export function benchDeployments(pods: number, { seed = 1, mostReplicas = 50 } = {}): Draft<Deployment>[] {
  const random = new Random(seed);
  const deployments: Draft<Deployment>[] = [];
  for (let left = pods; left > 0; ) {
    const name = `app-${deployments.length}`;
    const replicas = Math.min(left, 1 + random.below(mostReplicas));
    const requests = { cpu: `${10 + random.below(400)}m`, memory: `${32 + random.below(992)}Mi` };
    const rules = RULES[random.below(RULES.length)]?.({ matchLabels: { app: name } });
    const containers = [{ name: "app", image: `${name}:1`, resources: { requests } }];
    deployments.push(benchDeployment(name, replicas, { containers, ...rules }));
    left -= replicas;
  }
  return deployments;
}
