import { listed } from "../../../base/wording.ts";
import { topologyName } from "../../explain/wording.ts";
import { perRevision } from "../../fixes/placement/neighbours.ts";
import { inSpec } from "../../plan/workloads.ts";
import type { Rule } from "../rule.ts";
import { nextRolloutOf, type Skew } from "./outcome.ts";

function describeSkew({ constraint: { topologyKey, maxSkew }, counts, skew }: Skew): string {
  const shown = counts.filter((_, at) => counts.length <= 4 || at === 0 || at === counts.length - 1);
  const pods = listed(shown.map(([domain, count]) => `${count} in ${domain}`));
  return `in a rehearsal, by ${topologyName(topologyKey)}, the pods ended up ${pods}: a skew of ${skew}, over maxSkew ${maxSkew}`;
}

export const rolloutSkews: Rule = {
  name: "rollout-skews",
  severity: "warning",
  description: "A Deployment's next rollout can leave its pods spread less evenly than its constraint allows.",
  isCostly: true,
  ofWorkload(workload, scene) {
    const outcome = nextRolloutOf(workload, scene);
    if (!outcome || outcome.stalls || outcome.skews.length === 0) return undefined;
    const paths = outcome.skews.map(({ at }) => inSpec(workload, "topologySpreadConstraints", at));
    return {
      object: workload.id,
      account: () => ({
        path: paths[0] ?? [],
        headline: "its next rollout can leave its pods unevenly spread",
        details: [
          ...outcome.skews.map(describeSkew),
          "the old pods count while the new ones are placed, and then leave",
        ],
        remedies: perRevision(workload, "spread constraint", paths),
      }),
    };
  },
};
