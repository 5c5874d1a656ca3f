import { DaemonSets, Nodes } from "../../../api/generated/resources.ts";
import type { Taint } from "../../../api/generated/types.ts";
import { acceptsNode } from "../../../api/node-selector.ts";
import { formatTaint, tolerates } from "../../../api/taints.ts";
import { TAINTS } from "../../../api/well-known.ts";
import { counted, listed } from "../../../base/wording.ts";
import { isTrouble, tolerationOf } from "../../fixes/placement/taints.ts";
import { remedy } from "../../fixes/remedy.ts";
import { inSpec } from "../../plan/workloads.ts";
import type { Rule } from "../rule.ts";

const CORDON: Taint = { key: TAINTS.unschedulable, effect: "NoSchedule" };

export const toleratesCordon: Rule = {
  name: "tolerates-cordon",
  severity: "warning",
  description: "A broad toleration lets new pods onto a cordoned node.",
  ofWorkload(workload, scene) {
    const { id, kind, spec, running } = workload;
    const at = spec.tolerations?.findIndex((toleration) => tolerates(toleration, CORDON)) ?? -1;
    const toleration = spec.tolerations?.[at];
    if (!toleration || kind === DaemonSets.kind || spec.nodeName) return undefined;
    const open = scene.cluster.store.list(Nodes).filter((node) => acceptsNode(spec, node));
    const cordoned = open.filter((node) => node.spec.unschedulable).map(({ metadata }) => metadata.name);
    const landed = running.filter((pod) => cordoned.includes(pod.spec.nodeName ?? "")).length;
    // To name the cordon's taint is to mean it, which is only worth a word once it happens.
    if (cordoned.length === 0 || (toleration.key && (landed === 0 || !scene.isNew(id)))) return undefined;
    return {
      object: id,
      account() {
        const path = inSpec(workload, "tolerations");
        const covered = open
          .flatMap((node) => node.spec.taints ?? [])
          .filter((taint) => !isTrouble(taint) && tolerates(toleration, taint));
        const kept = new Map(covered.map((taint) => [formatTaint(taint), tolerationOf(taint)]));
        const summary =
          kept.size > 0
            ? `Tolerate only ${listed([...kept.keys()])}`
            : `Remove the toleration of ${toleration.key ?? "everything"}`;
        const culprit = toleration.key ? "a toleration" : "a toleration without a key tolerates everything: it also";
        return {
          path: [...path, at],
          headline:
            landed > 0
              ? `${counted(landed, "pod runs", "pods run")} on a cordoned node`
              : "its pods can land on a cordoned node",
          details: [
            `${listed(cordoned.sort())} ${cordoned.length === 1 ? "is" : "are"} cordoned, but ${culprit} covers ${CORDON.key}, the taint that stands for a cordon`,
          ],
          remedies: [
            {
              ...remedy("adjustment", summary, id, ...[...kept.values()].map((item) => ({ append: path, item })), {
                remove: [...path, at],
              }),
              shuns: "uncordon",
            },
          ],
        };
      },
    };
  },
};
