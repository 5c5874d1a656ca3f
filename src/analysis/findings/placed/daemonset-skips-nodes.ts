import { DaemonSets, Nodes } from "../../../api/generated/resources.ts";
import type { Node } from "../../../api/generated/types.ts";
import { acceptsNode } from "../../../api/node-selector.ts";
import { barringTaints, formatTaint } from "../../../api/taints.ts";
import { groupBy } from "../../../base/collections.ts";
import { counted } from "../../../base/wording.ts";
import { daemonSpec } from "../../../controllers/workloads/daemon-set/placement.ts";
import { nodeSelectorSlips, termSlips } from "../../fixes/placement/node-labels.ts";
import { isTrouble, nearMissOf, tolerating } from "../../fixes/placement/taints.ts";
import { REQUIRED } from "../../fixes/placement/terms.ts";
import type { Scene } from "../../plan/scene.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import { MOST_NODE_NAMES } from "../finding.ts";
import { labelList } from "../phrases.ts";
import type { Diagnosis, Rule } from "../rule.ts";

function overTaints(workload: Workload, selected: readonly Node[]): Diagnosis | undefined {
  const { id, spec, desired } = workload;
  const skipped = selected
    .flatMap((node) =>
      barringTaints(node.spec.taints, daemonSpec(spec).tolerations).map((taint) => ({
        node,
        taint,
        miss: nearMissOf(spec.tolerations, taint),
      })),
    )
    .filter(({ taint, miss }) => !isTrouble(taint) && (miss || desired === 0));
  const count = new Set(skipped.map(({ node }) => node)).size;
  if (count === 0) return undefined;
  return {
    object: id,
    extent: count,
    account() {
      const groups = [...groupBy(skipped, ({ taint }) => formatTaint(taint))].slice(0, 5);
      return {
        path: inSpec(workload, "tolerations", skipped[0]?.miss?.at ?? 0),
        headline: `it skips ${counted(count, "node")}`,
        details: groups.map(([taint, alike]) => ({
          count: alike.length,
          nodes: alike.slice(0, MOST_NODE_NAMES).map(({ node }) => node.metadata.name),
          text: `${alike.length === 1 ? "has" : "have"} the taint ${taint}, and the pod ${alike[0]?.miss?.saying ?? "does not tolerate it"}`,
        })),
        remedies: groups.flatMap(([, [first]]) => (first ? tolerating(workload, first.taint) : [])),
      };
    },
  };
}

/** Charts ship DaemonSets for nodes that a cluster may not have, so only a near miss is a warning. */
function overLabels(workload: Workload, { cluster: { store } }: Scene): Diagnosis {
  const { nodeSelector, affinity } = workload.spec;
  const terms = inSpec(workload, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms");
  const remedies = [
    ...Object.entries(nodeSelector ?? {}).flatMap(([key, value]) => nodeSelectorSlips(store, workload, key, value)),
    ...(affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? []).flatMap((term, at) =>
      termSlips(store, workload, term, [...terms, at]),
    ),
  ].filter(({ risk }) => risk === "correction");
  const details = [`no node matches its ${nodeSelector ? `nodeSelector ${labelList(nodeSelector)}` : "node affinity"}`];
  return {
    object: workload.id,
    severity: remedies.length > 0 ? undefined : "note",
    roots: [{ object: workload.id, rule: "empty-term" }],
    account: () => ({
      path: nodeSelector ? inSpec(workload, "nodeSelector") : terms,
      headline: "it runs on no node",
      details,
      remedies,
    }),
  };
}

export const daemonSetSkipsNodes: Rule = {
  name: "daemonset-skips-nodes",
  severity: "warning",
  description: "A DaemonSet leaves out nodes over a toleration or a label that nearly matches.",
  ofWorkload(workload, scene) {
    if (workload.object.kind !== DaemonSets.kind || scene.setting.nodesAreAssumed) return undefined;
    const selected = scene.cluster.store.list(Nodes).filter((node) => acceptsNode(workload.spec, node));
    return selected.length > 0 ? overTaints(workload, selected) : overLabels(workload, scene);
  },
};
