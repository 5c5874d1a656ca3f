import { Deployments } from "../../../api/generated/resources.ts";
import { isOf } from "../../../api/resource.ts";
import { remedy } from "../../fixes/remedy.ts";
import { missingPods } from "../../plan/workloads.ts";
import type { Rule } from "../rule.ts";

const PAUSED = ["spec", "paused"];

export const rolloutPaused: Rule = {
  name: "rollout-paused",
  severity: "warning",
  description: "A Deployment is paused, so its template makes no pods.",
  ofWorkload(workload) {
    const { id, object, isRollingOut, makers } = workload;
    if (!isOf(Deployments, object) || !object.spec.paused) return undefined;
    if (!isRollingOut && (makers.length > 0 || missingPods(workload) === 0)) return undefined;
    const headline = isRollingOut ? "its new template is not rolled out" : "it makes no pods";
    const remedies = [remedy("adjustment", "Set paused: false", id, { set: PAUSED, to: false })];
    return { object: id, account: () => ({ path: PAUSED, headline, details: ["it is paused"], remedies }) };
  },
};
