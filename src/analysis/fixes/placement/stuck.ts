import { DaemonSets, Nodes } from "../../../api/generated/resources.ts";
import type { Node, Pod } from "../../../api/generated/types.ts";
import { nodeNameOf } from "../../../controllers/workloads/daemon-set/placement.ts";
import { type NodeVerdict, reasonsOn, reasonsOnAll } from "../../../scheduler/explain.ts";
import type { ReasonOf, RuleName } from "../../../scheduler/reasons.ts";
import { groupNodes, type NodeGroup } from "../../explain/groups.ts";
import type { Scene } from "../../plan/scene.ts";
import type { Workload } from "../../plan/workloads.ts";
import type { Remedy } from "../remedy.ts";

/** A pod that fits nowhere, with the scheduler's verdicts. */
export interface Stuck {
  readonly scene: Scene;
  readonly workload: Workload;
  readonly pod: Pod;
  readonly verdicts: readonly NodeVerdict[];
  readonly groups: readonly NodeGroup[];
}

/** Remedies for one reason, which holds on the given nodes. */
export type Cure<Rule extends RuleName> = (reason: ReasonOf<Rule>, stuck: Stuck, nodes: () => Node[]) => Remedy[];

/** A pod that is meant for one node is judged on that node alone. */
export function judged(scene: Scene, workload: Workload, pod: Pod): Stuck {
  const { cluster } = scene;
  const config = cluster.options.schedulerConfig;
  const own = workload.kind === DaemonSets.kind ? nodeNameOf(pod) : pod.spec.nodeName;
  const node = own ? cluster.store.get(Nodes, { name: own }) : undefined;
  const reasons = own ? (reasonsOn(cluster, pod, own, config) ?? []) : [];
  const verdicts = node
    ? [{ node, reasons, feasible: reasons.length === 0, scores: {} }]
    : reasonsOnAll(cluster, pod, config);
  return { scene, workload, pod, verdicts, groups: groupNodes(verdicts) };
}

/** Reasons that depend on which pods are there already. */
export const CROWDING: ReadonlySet<RuleName> = new Set<RuleName>([
  "resource",
  "host-port",
  "pod-anti-affinity",
  "existing-anti-affinity",
  "spread",
  "disk-conflict",
  "attach-limit",
]);
