import type { Taint } from "../../api/generated/types.ts";
import { barringTaints, isTolerated } from "../../api/taints.ts";
import { countOf } from "../../base/collections.ts";
import { MAX_SCORE, mismatch, type Rule, shareOfHighest } from "../rule.ts";

/** It names no taint, since those who can read a pod may not be allowed to read nodes. */
const TAINTED = mismatch(
  "node(s) had untolerated taint(s)",
  (pod, node) => barringTaints(node.spec.taints, pod.spec.tolerations).length === 0,
);

export const taints: Rule = {
  name: "TaintToleration",
  weight: 3,
  filter({ pod, fleet: { table } }) {
    const barring = (row: number): Taint[] => barringTaints(table.at(row).spec.taints, pod.spec.tolerations);
    return {
      scope: "labels",
      failure: (row) => (table.at(row).spec.taints && barring(row).length > 0 ? TAINTED : undefined),
      reasons: (row) => barring(row).map((taint) => ({ rule: "taint", taint })),
    };
  },
  scorer({ pod, fleet: { table } }) {
    const deters = (taint: Taint): boolean =>
      taint.effect === "PreferNoSchedule" && !isTolerated(taint, pod.spec.tolerations);
    return {
      scope: "relative",
      scores(groups) {
        const counts = groups.map(({ sample }) => countOf(table.at(sample).spec.taints ?? [], deters));
        return shareOfHighest(counts).map((share) => MAX_SCORE - share);
      },
    };
  },
};
