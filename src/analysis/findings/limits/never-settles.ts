import { type Loss, loserOf } from "../../plan/losses.ts";
import type { Workload } from "../../plan/workloads.ts";
import { accountOfEviction, isDrivenOff } from "../placed/evicted.ts";
import { accountOfNodeName } from "../placed/node-name-bypass.ts";
import type { Rule } from "../rule.ts";

const ROUNDS = 3;

/** Each pod was replaced several times over, and its replacement fared no better. */
const isEndless = ({ how, count }: Loss, { desired }: Workload): boolean =>
  how !== "preempted" && count > ROUNDS * Math.max(1, desired);

export const neverSettles: Rule = {
  name: "never-settles",
  severity: "error",
  description: "A workload's pods are made, and rejected or evicted, without end.",
  ofLoss(loss, scene) {
    const workload = loserOf(scene, loss);
    if (!workload || !isEndless(loss, workload) || scene.setting.nodesAreAssumed) return undefined;
    const headline = `it never settles: its pods are made and ${loss.how === "stranded" ? "deleted" : loss.how} without end`;
    return {
      object: workload.id,
      account() {
        if (isDrivenOff(loss)) return accountOfEviction(scene, workload, loss, headline);
        return workload.spec.nodeName
          ? accountOfNodeName(scene, workload, loss.pod, headline)
          : { path: [], headline, details: [`${loss.pod.status.message}`] };
      },
    };
  },
  ofWorkload({ id }, scene) {
    // Whatever is applied after the first meets the same unrest.
    const [first] = scene.restless;
    if (id !== first) return undefined;
    const details = [
      "the cluster was still at work when the plan's bound on steps was reached, so the counts are those of that moment",
    ];
    return { object: id, account: () => ({ path: [], headline: "it never settles", details }) };
  },
};
