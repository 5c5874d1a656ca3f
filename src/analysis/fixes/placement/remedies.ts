import { Nodes } from "../../../api/generated/resources.ts";
import type { Node } from "../../../api/generated/types.ts";
import type { RuleName } from "../../../scheduler/reasons.ts";
import type { NodeGroup } from "../../explain/groups.ts";
import type { Remedy } from "../remedy.ts";
import { fewerReplicas, withoutSurge } from "../replicas.ts";
import { forAntiAffinity, forExistingAntiAffinity, forPodAffinity, forSpread, forSpreadLabel } from "./neighbours.ts";
import { forNodeAffinity, forNodeSelector } from "./node-labels.ts";
import { forHostPort, forResource, moreNodes } from "./room.ts";
import type { Cure, Stuck } from "./stuck.ts";
import { forCordon, forTaint } from "./taints.ts";

/** A volume's place is what it is: the remedies for the nodes that can reach it come from their own reasons. */
const CURES: { readonly [Rule in RuleName]?: Cure<Rule> } = {
  cordon: forCordon,
  taint: forTaint,
  "node-selector": forNodeSelector,
  "node-affinity": forNodeAffinity,
  "host-port": forHostPort,
  resource: forResource,
  "pod-affinity": forPodAffinity,
  "pod-anti-affinity": forAntiAffinity,
  "existing-anti-affinity": forExistingAntiAffinity,
  spread: forSpread,
  "spread-label": forSpreadLabel,
};

const MOST_GROUPS = 5;
/** No remedy changes more nodes than this. */
const MOST_NODES = 200;

function remediesOn(group: NodeGroup, stuck: Stuck): Remedy[] {
  const { store } = stuck.scene.cluster;
  const nodes = (): Node[] => group.nodes.slice(0, MOST_NODES).flatMap((name) => store.get(Nodes, { name }) ?? []);
  return group.causes.flatMap(
    ({ reason }) => (CURES[reason.rule] as Cure<RuleName> | undefined)?.(reason, stuck, nodes) ?? [],
  );
}

/** Remedies for what keeps a pod off the nodes that come closest to taking it. */
export function placementRemedies(stuck: Stuck): Remedy[] {
  const { groups, workload } = stuck;
  const nearest = groups
    .filter(({ causes }) => causes.length <= (groups[0]?.causes.length ?? 0) + 1)
    .slice(0, MOST_GROUPS);
  return [
    ...(workload.isRollingOut ? withoutSurge(workload) : []),
    ...nearest.flatMap((group) => remediesOn(group, stuck)),
    ...moreNodes(stuck),
    ...fewerReplicas(workload),
  ];
}
