import { Deployments } from "../../../api/generated/resources.ts";
import { isOf } from "../../../api/resource.ts";
import { counted } from "../../../base/wording.ts";
import { isRolling, maxUnavailableOf } from "../../../controllers/workloads/deployment/bounds.ts";
import { withoutSurge } from "../../fixes/replicas.ts";
import type { Scene } from "../../plan/scene.ts";
import type { Workload } from "../../plan/workloads.ts";
import { quotaExceeded } from "../admission/quota-exceeded.ts";
import { mistakesOfPods, refusalOfPods } from "../mistakes.ts";
import { accountOfPending } from "../pending/unschedulable.ts";
import { singleNodeClaimsOf } from "../placed/volume-multi-attach.ts";
import type { Account, Rule } from "../rule.ts";
import { nextRolloutOf } from "./outcome.ts";
import { afterRestart } from "./rehearsal.ts";

const HEADLINE = "it runs, but its next rollout would stall";
const STRATEGY = ["spec", "strategy"];

function accountOfStall(after: Workload, scene: Scene): Pick<Account, "details" | "remedies"> {
  const [pod] = after.pending;
  if (pod) return accountOfPending(scene, after, pod);
  const overQuota = mistakesOfPods(after, scene)
    .map((mistake) => quotaExceeded.ofMistake?.(mistake, scene))
    .find(Boolean);
  return overQuota?.account() ?? { details: [`a new pod is refused: ${refusalOfPods(after, scene)?.message}`] };
}

export const rolloutStalls: Rule = {
  name: "rollout-stalls",
  severity: "warning",
  description: "A Deployment runs, but its next rollout would have nowhere to start a new pod.",
  isCostly: true,
  ofWorkload(workload, scene) {
    const { id, object, desired } = workload;
    const outcome = nextRolloutOf(workload, scene);
    if (!outcome || !isOf(Deployments, object)) return undefined;
    const isStrict = isRolling(object) && maxUnavailableOf(object) === 0;
    const strictness = isStrict
      ? [`with ${counted(desired, "replica")} maxUnavailable comes to 0, so no old pod leaves until a new one is ready`]
      : [];
    const [disk] = outcome.moves && isStrict ? singleNodeClaimsOf(scene.cluster.store, workload) : [];
    if (disk && !outcome.stalls) {
      const details = [
        ...strictness,
        `the new pod lands on another node, and waits there for the ReadWriteOnce disk of the claim ${disk}`,
      ];
      return {
        object: id,
        account: () => ({ path: STRATEGY, headline: HEADLINE, details, remedies: withoutSurge(workload) }),
      };
    }
    // Assumed nodes cannot be too few or too small, but a quota is what it is.
    if (
      !outcome.stalls ||
      (scene.setting.nodesAreAssumed && afterRestart(workload, scene, ({ pending }) => pending.length > 0))
    )
      return undefined;
    return {
      object: id,
      account() {
        const { details = [], remedies = [] } =
          afterRestart(workload, scene, (after) => accountOfStall(after, scene)) ?? {};
        return { path: STRATEGY, headline: HEADLINE, details: [...strictness, ...details], remedies };
      },
    };
  },
};
