import { isTolerated } from "../../api/taints.ts";
import { TAINTS } from "../../api/well-known.ts";
import { mismatch, type Rule } from "../rule.ts";

const CORDONED = mismatch("node(s) were unschedulable", (_, node) => !node.spec.unschedulable);

export const cordon: Rule = {
  name: "NodeUnschedulable",
  filter({ pod, fleet: { table } }) {
    if (isTolerated({ key: TAINTS.unschedulable, effect: "NoSchedule" }, pod.spec.tolerations)) return undefined;
    return {
      scope: "labels",
      failure: (row) => (table.at(row).spec.unschedulable ? CORDONED : undefined),
      reasons: (row) => (table.at(row).spec.unschedulable ? [{ rule: "cordon" }] : []),
    };
  },
};
