import { REQUIRED } from "../../fixes/placement/terms.ts";
import { remedy } from "../../fixes/remedy.ts";
import { inSpec } from "../../plan/workloads.ts";
import { pendingHeadline } from "../phrases.ts";
import type { Rule } from "../rule.ts";

export const emptyTerm: Rule = {
  name: "empty-term",
  severity: "warning",
  description: "A node affinity term has no requirements, and so matches no node.",
  ofWorkload(workload) {
    const terms = workload.spec.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms;
    const empty = terms?.flatMap(({ matchExpressions, matchFields }, at) =>
      matchExpressions || matchFields ? [] : [at],
    );
    if (!terms || !empty?.length) return undefined;
    const isAll = empty.length === terms.length;
    const path = inSpec(workload, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms");
    return {
      object: workload.id,
      severity: isAll ? "error" : undefined,
      account: () => ({
        path: [...path, empty[0] ?? 0],
        headline:
          isAll && workload.pending.length > 0 ? pendingHeadline(workload) : "a node affinity term has no effect",
        details: [
          `an empty term in nodeSelectorTerms matches no node, not every node, so ${isAll ? "the pods have nowhere to go" : "only the other terms count"}`,
        ],
        remedies: [
          remedy(
            "correction",
            "Remove the empty term",
            workload.id,
            ...empty.toReversed().map((at) => ({ remove: [...path, at] })),
          ),
        ],
      }),
    };
  },
};
