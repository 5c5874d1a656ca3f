import type { Node, Pod } from "../../api/generated/types.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { isDeleting } from "../../api/object.ts";
import { formatTaint } from "../../api/taints.ts";
import { compareText, countOf, groupBy, sumOf } from "../../base/collections.ts";
import { podStatusCell } from "../../kinds/pod/columns.ts";
import type { Store } from "../../store/store.ts";
import { formatAmount, resourceName } from "../explain/amounts.ts";
import { idOfObject } from "../plan/object-id.ts";
import { workloadIdOf } from "../plan/workloads.ts";
import { isUp } from "../what-if/rehearsal.ts";
import { allocatableOf, podsHeldBy, requestOf, zoneOf } from "../what-if/usage.ts";
import type { Gauge, NodeContents, NodeTile, NodeView, PodDot, PodRow } from "./shapes.ts";

/** The uids of the pods that a what-if has placed. */
export type Arrivals = ReadonlySet<string>;

export const MAIN_RESOURCES = ["cpu", "memory", "pods"];

/** Every node has these labels, so they tell none from another. */
const USUAL_LABEL = /^((beta|topology|failure-domain\.beta)\.)?kubernetes\.io\//;

export interface Load {
  readonly resource: string;
  readonly requested: number;
  readonly allocatable: number;
}

export function loadsOf(node: Node, pods: readonly Pod[], resources: readonly string[] = MAIN_RESOURCES): Load[] {
  return resources.map((resource) => ({
    resource,
    requested: sumOf(pods, (pod) => requestOf(pod, resource)),
    allocatable: allocatableOf(node, resource),
  }));
}

const shareOf = ({ requested, allocatable }: Load): number => Math.round((100 * requested) / (allocatable || 1)) / 100;

/** For a zone, whose sums are too long to read. */
export function roughGaugeOf(load: Load): Gauge {
  return { ...gaugeOf(load), text: `${Math.round(100 * shareOf(load))}% requested` };
}

function gaugeOf(load: Load): Gauge {
  const { resource, requested, allocatable } = load;
  const text = `${formatAmount(resource, requested, Math.ceil)} of ${formatAmount(resource, allocatable)}`;
  return { resource: resourceName(resource), share: shareOf(load), text };
}

export function tileOf(node: Node, loads: readonly Load[], shown: readonly Pod[], arrivals: Arrivals): NodeTile {
  return {
    name: node.metadata.name,
    state: !isNodeReady(node) ? "NotReady" : node.spec.unschedulable ? "Cordoned" : "Ready",
    fullness: Math.max(...loads.map(shareOf)),
    pods: shown.length,
    gained: arrivals.size > 0 ? countOf(shown, ({ metadata }) => arrivals.has(metadata.uid)) : 0,
    taints: node.spec.taints?.map(formatTaint) ?? [],
  };
}

function labelsOf({ metadata }: Node): string[] {
  return Object.entries(metadata.labels ?? {})
    .map(([key, value]) => (value ? `${key}=${value}` : key))
    .sort((a, b) => Number(USUAL_LABEL.test(a)) - Number(USUAL_LABEL.test(b)) || compareText(a, b));
}

function rowsOf(store: Store, pods: readonly Pod[], arrivals: Arrivals): PodRow[] {
  const dotOf = (pod: Pod): PodDot => ({
    id: idOfObject(pod),
    status: podStatusCell(pod),
    state: isDeleting(pod) ? "leaving" : isUp(pod) ? "up" : "unready",
    isNew: arrivals.has(pod.metadata.uid),
  });
  return [...groupBy(pods, (pod) => workloadIdOf(store, pod))]
    .map(([workload, own]) => ({ workload, pods: own.map(dotOf).sort((a, b) => compareText(a.id, b.id)) }))
    .sort((a, b) => compareText(a.workload, b.workload));
}

/** With only the labels that set a node apart. */
export function briefContentsOf(store: Store, node: Node, shown: readonly Pod[], arrivals: Arrivals): NodeContents {
  const devices = Object.keys(node.status.allocatable ?? {}).filter((name) => name.includes("/"));
  const loads = loadsOf(node, podsHeldBy(store, node), [...MAIN_RESOURCES, ...devices]);
  return {
    gauges: loads.filter(({ allocatable }) => allocatable > 0).map(gaugeOf),
    labels: labelsOf(node).filter((label) => !USUAL_LABEL.test(label)),
    rows: rowsOf(store, shown, arrivals),
  };
}

export function nodeView(store: Store, node: Node, arrivals: Arrivals): NodeView {
  const pods = podsHeldBy(store, node);
  return {
    type: "node",
    id: idOfObject(node),
    zone: zoneOf(node),
    ...tileOf(node, loadsOf(node, pods), pods, arrivals),
    ...briefContentsOf(store, node, pods, arrivals),
    labels: labelsOf(node),
  };
}
