import { Nodes, Pods } from "../../../api/generated/resources.ts";
import { formatTaint, tolerates } from "../../../api/taints.ts";
import { counted, listed } from "../../../base/wording.ts";
import { nearMissOf, tolerating } from "../../fixes/placement/taints.ts";
import { type Remedy, remedy } from "../../fixes/remedy.ts";
import { type Loss, loserOf } from "../../plan/losses.ts";
import type { Scene } from "../../plan/scene.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import type { Account, Rule } from "../rule.ts";

export function unpinning(workload: Workload): Remedy {
  return remedy("concession", "Remove nodeName, and let the scheduler pick a node", workload.id, {
    remove: inSpec(workload, "nodeName"),
  });
}

/** Why a NoExecute taint drives a workload's pods off their node. */
export function accountOfEviction(scene: Scene, workload: Workload, { pod }: Loss, headline: string): Account {
  const { tolerations = [] } = workload.spec;
  const node = scene.cluster.store.get(Nodes, { name: pod.spec.nodeName ?? "" });
  const taints = node?.spec.taints?.filter(({ effect }) => effect === "NoExecute") ?? [];
  const parts = taints.flatMap((taint) => {
    const at = tolerations.findIndex((each) => tolerates(each, taint));
    const seconds = tolerations[at]?.tolerationSeconds;
    if (at >= 0 && seconds === undefined) return [];
    const tolerance =
      at >= 0
        ? `tolerates it for only ${seconds} seconds`
        : (nearMissOf(tolerations, taint)?.saying ?? "does not tolerate it");
    const forGood = remedy("adjustment", "Remove tolerationSeconds", workload.id, {
      remove: inSpec(workload, "tolerations", at, "tolerationSeconds"),
    });
    return [
      {
        text: `${pod.spec.nodeName} has the taint ${formatTaint(taint)}, and the pod ${tolerance}`,
        remedies: at >= 0 ? [forGood] : tolerating(workload, taint),
      },
    ];
  });
  return {
    path: inSpec(workload, "tolerations"),
    headline,
    details: parts.map(({ text }) => text),
    remedies: [...parts.flatMap(({ remedies }) => remedies), unpinning(workload)],
  };
}

/** `2 pods are evicted from n1`, and for a bare pod, that it is gone. */
export function lossHeadline({ kind }: Workload, { how, count, nodes }: Loss): string {
  const place = `${how === "preempted" ? "preempted on" : "evicted from"} ${listed(nodes.toSorted())}`;
  return kind === Pods.kind
    ? `it is ${place}, and nothing replaces it`
    : `${counted(count, "pod is", "pods are")} ${place}`;
}

export const isDrivenOff = ({ how, pod }: Loss): boolean =>
  how === "evicted" || (how === "rejected" && pod.status.reason === "TaintToleration");

export const evicted: Rule = {
  name: "evicted",
  severity: "warning",
  description: "A NoExecute taint evicts pods.",
  ofLoss(loss, scene) {
    const workload = isDrivenOff(loss) ? loserOf(scene, loss) : undefined;
    return (
      workload && {
        object: workload.id,
        severity: workload.kind === Pods.kind ? "error" : undefined,
        extent: loss.count,
        roots: [{ object: workload.id, rule: "never-settles" }],
        account: () => accountOfEviction(scene, workload, loss, lossHeadline(workload, loss)),
      }
    );
  },
};
