import { Nodes, Pods } from "../../../api/generated/resources.ts";
import type { TopologySpreadConstraint } from "../../../api/generated/types.ts";
import { acceptsNode } from "../../../api/node-selector.ts";
import { isActive } from "../../../api/pod-state.ts";
import { labelValue, selectorOf } from "../../../api/selector.ts";
import { barringTaints } from "../../../api/taints.ts";
import { compareText } from "../../../base/collections.ts";
import { memoizeWith } from "../../../base/memoize.ts";
import { select } from "../../../store/select.ts";
import type { Store } from "../../../store/store.ts";
import { nodesByValue } from "../../fixes/placement/node-labels.ts";
import type { Scene } from "../../plan/scene.ts";
import type { Workload } from "../../plan/workloads.ts";
import { refusalOfPods } from "../mistakes.ts";
import { afterRestart, needsRehearsal } from "./rehearsal.ts";

export interface Skew {
  readonly at: number;
  readonly constraint: TopologySpreadConstraint;
  /** Pods by domain, the fullest first. */
  readonly counts: readonly (readonly [domain: string, pods: number])[];
  readonly skew: number;
}

export interface RolloutOutcome {
  readonly stalls: boolean;
  /** Whether new pods land on other nodes than the old ones. */
  readonly moves: boolean;
  readonly skews: readonly Skew[];
}

/** The domains that count in a spread. Only rules that pick nodes call for a look at each. */
function domainsOf(
  store: Store,
  { spec }: Workload,
  { topologyKey, nodeAffinityPolicy, nodeTaintsPolicy }: TopologySpreadConstraint,
): string[] {
  const byLabels = nodeAffinityPolicy !== "Ignore" && (spec.nodeSelector || spec.affinity?.nodeAffinity);
  if (!byLabels && nodeTaintsPolicy !== "Honor") return [...nodesByValue(store, topologyKey).keys()];
  return store
    .list(Nodes)
    .filter(
      (node) =>
        (!byLabels || acceptsNode(spec, node)) &&
        (nodeTaintsPolicy !== "Honor" || barringTaints(node.spec.taints, spec.tolerations).length === 0),
    )
    .flatMap(({ metadata }) => labelValue(metadata.labels, topologyKey) ?? []);
}

/** The hard spread constraints that a workload's pods break as they stand. */
function skewsOf(store: Store, workload: Workload): Skew[] {
  return (workload.spec.topologySpreadConstraints ?? []).flatMap((constraint, at) => {
    if (constraint.whenUnsatisfiable !== "DoNotSchedule") return [];
    const byDomain = new Map(domainsOf(store, workload, constraint).map((domain) => [domain, 0]));
    for (const { spec } of select(store, Pods, workload.namespace, selectorOf(constraint.labelSelector)).filter(
      isActive,
    )) {
      const domain =
        labelValue(store.get(Nodes, { name: spec.nodeName ?? "" })?.metadata.labels, constraint.topologyKey) ?? "";
      if (byDomain.has(domain)) byDomain.set(domain, (byDomain.get(domain) ?? 0) + 1);
    }
    const counts = [...byDomain].sort(([a, many], [b, few]) => few - many || compareText(a, b));
    const skew = (counts[0]?.[1] ?? 0) - (counts.at(-1)?.[1] ?? 0);
    return skew > constraint.maxSkew ? [{ at, constraint, counts, skew }] : [];
  });
}

/** What the next rollout would come to. Several rules ask, and it is rehearsed once. */
export const nextRolloutOf: (workload: Workload, scene: Scene) => RolloutOutcome | false = memoizeWith(
  (workload, scene) => {
    const outcomeOf = (after: Workload): RolloutOutcome => {
      const nodes = new Set(workload.running.map(({ spec }) => spec.nodeName));
      return {
        stalls: after.pending.length > 0 || refusalOfPods(after, scene) !== undefined,
        moves: after.running.some(({ spec }) => !nodes.has(spec.nodeName)),
        skews: skewsOf(scene.cluster.store, after),
      };
    };
    return (needsRehearsal(workload, scene) && afterRestart(workload, scene, outcomeOf)) || false;
  },
);
