// What is requested, free and stranded.
import { Nodes } from "../../api/generated/resources.ts";
import type { Node, Pod } from "../../api/generated/types.ts";
import { isNodeReady } from "../../api/node-state.ts";
import type { Draft } from "../../api/object.ts";
import { countedAmount, podRequests } from "../../api/pod-resources.ts";
import { isFinished } from "../../api/pod-state.ts";
import { labelValue } from "../../api/selector.ts";
import { LABELS } from "../../api/well-known.ts";
import { compareText, distinct, groupBy, sumOf } from "../../base/collections.ts";
import { podsByNode } from "../../store/indexes.ts";
import type { Store } from "../../store/store.ts";
import { formatAmount } from "../explain/amounts.ts";
import { belongsToNode } from "./rehearsal.ts";

/** In thousandths for CPU, and whole units for all else. */
export interface Amounts {
  readonly allocatable: number;
  readonly requested: number;
  readonly free: number;
  /** The part of what is free that lies on nodes which are cordoned, not Ready, or too full for a pod of median size. */
  readonly stranded: number;
}

export interface Usage {
  readonly name: string;
  readonly nodes: number;
  readonly resources: Readonly<Record<string, Amounts>>;
}

const POOL_LABELS = [
  "karpenter.sh/nodepool",
  "cloud.google.com/gke-nodepool",
  "eks.amazonaws.com/nodegroup",
  "kubernetes.azure.com/agentpool",
  "doks.digitalocean.com/node-pool",
  "kops.k8s.io/instancegroup",
  "nodepool",
  "pool",
];

export const allocatableOf = (node: Node, resource: string): number =>
  countedAmount(resource, node.status.allocatable?.[resource]);
export const requestOf = ({ spec }: Pod, resource: string): number =>
  resource === "pods" ? 1 : countedAmount(resource, podRequests(spec)[resource]);
export const podsHeldBy = (store: Store, node: Node): Pod[] =>
  store.lookup(podsByNode, node.metadata.name).filter((pod) => !isFinished(pod));

export const zoneOf = ({ metadata }: Draft<Node>): string => labelValue(metadata.labels, LABELS.zone) ?? "";

/** By a provider's label, or else by the node's role, instance type, name or size. */
export function poolOf(node: Node): string {
  const { name, labels } = node.metadata;
  const named = POOL_LABELS.map((key) => labelValue(labels, key)).find(Boolean);
  const role = labelValue(labels, LABELS.controlPlane) === undefined ? undefined : "control-plane";
  const size = `${formatAmount("cpu", allocatableOf(node, "cpu"))}cpu-${formatAmount("memory", allocatableOf(node, "memory"))}`;
  return named ?? role ?? labelValue(labels, LABELS.instanceType) ?? /^(.*[a-z]\d*)-\d+$/.exec(name)?.[1] ?? size;
}

/** The larger of the shares of its CPU and its memory that a node's pods request. */
export function fullnessOf(store: Store, node: Node): number {
  const pods = podsHeldBy(store, node);
  return Math.max(
    ...["cpu", "memory"].map(
      (resource) => sumOf(pods, (pod) => requestOf(pod, resource)) / (allocatableOf(node, resource) || 1),
    ),
  );
}

export function usageOf(store: Store): { total: Usage; pools: Usage[]; zones: Usage[] } {
  const nodes = store.list(Nodes);
  const offered = nodes.flatMap((node) =>
    Object.keys(node.status.allocatable ?? {}).filter((name) => name.includes("/") && allocatableOf(node, name) > 0),
  );
  const resources = ["cpu", "memory", "pods", ...distinct(offered).sort()];
  const held = nodes.map((node) => ({ node, pods: podsHeldBy(store, node) }));
  const movable = held.flatMap(({ pods }) => pods.filter((pod) => !belongsToNode(pod)));
  const median = resources.map(
    (resource) => Float64Array.from(movable, (pod) => requestOf(pod, resource)).sort()[movable.length >> 1] ?? 0,
  );
  const rows = held.map(({ node, pods }) => {
    const amounts = resources.map((resource) => {
      const [allocatable, requested] = [allocatableOf(node, resource), sumOf(pods, (pod) => requestOf(pod, resource))];
      return { allocatable, requested, free: Math.max(0, allocatable - requested) };
    });
    const isShut =
      node.spec.unschedulable || !isNodeReady(node) || amounts.some(({ free }, at) => free < (median[at] ?? 0));
    return { node, amounts: amounts.map((each): Amounts => ({ ...each, stranded: isShut ? each.free : 0 })) };
  });
  const summed = (name: string, among: typeof rows): Usage => {
    const entries = resources.map((resource, at): [string, Amounts] => {
      const sum = (key: keyof Amounts): number => sumOf(among, ({ amounts }) => amounts[at]?.[key] ?? 0);
      return [
        resource,
        { allocatable: sum("allocatable"), requested: sum("requested"), free: sum("free"), stranded: sum("stranded") },
      ];
    });
    return { name, nodes: among.length, resources: Object.fromEntries(entries) };
  };
  const by = (nameOf: (node: Node) => string): Usage[] =>
    [...groupBy(rows, ({ node }) => nameOf(node))]
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, among]) => summed(name, among));
  return { total: summed("all", rows), pools: by(poolOf), zones: by(zoneOf) };
}
