import { Deployments, ResourceQuotas } from "../../../api/generated/resources.ts";
import { addResources, countedAmount, maxResources, type ResourceList } from "../../../api/pod-resources.ts";
import { addQuantities, compareQuantities } from "../../../api/quantity.ts";
import { type QuotaExcess, Refusal } from "../../../apiserver/admission/refusal.ts";
import { memoizeWith } from "../../../base/memoize.ts";
import { listed } from "../../../base/wording.ts";
import { greediest, lowering } from "../../fixes/amounts.ts";
import { type Remedy, remedy } from "../../fixes/remedy.ts";
import { fewerReplicas, withoutSurge } from "../../fixes/replicas.ts";
import { idOf } from "../../plan/object-id.ts";
import type { Scene } from "../../plan/scene.ts";
import { missingPods, type Workload, workloadsOf } from "../../plan/workloads.ts";
import { describedBy, groundsOf, type Mistake, refusalOfPods } from "../mistakes.ts";
import { cited } from "../phrases.ts";
import type { Rule } from "../rule.ts";

/** What all the pods that a quota holds back would use, with one more pod for a rollout. */
const heldBack = memoizeWith((scene: Scene, namespace: string | undefined, quota: string): ResourceList => {
  let [all, surge]: [ResourceList, ResourceList] = [{}, {}];
  for (const workload of workloadsOf(scene.cluster.store, namespace)) {
    const error = refusalOfPods(workload, scene);
    if (!(error instanceof Refusal) || error.grounds.type !== "quota-exceeded" || error.grounds.quota !== quota)
      continue;
    const each = Object.fromEntries(error.grounds.excess.map(({ resource, requested }) => [resource, requested]));
    all = addResources(all, each, missingPods(workload));
    if (workload.kind === Deployments.kind) surge = maxResources(surge, each);
  }
  return addResources(all, surge);
});

function raising({ namespace, workload }: Mistake, name: string, excess: readonly QuotaExcess[], scene: Scene): Remedy {
  const more = workload ? heldBack(scene, namespace, name) : {};
  const needs = excess.map(({ resource, used, requested }) => {
    const extra = more[resource] ?? requested;
    return { resource, to: addQuantities(used, compareQuantities(extra, requested) > 0 ? extra : requested) };
  });
  const summary = `Raise the quota ${name} to ${listed(needs.map(({ resource, to }) => `${resource}: ${to}`))}`;
  const edits = needs.map(({ resource, to }) => ({ set: ["spec", "hard", resource], to }));
  return remedy("concession", summary, idOf(ResourceQuotas.kind, { namespace, name }), ...edits);
}

/** Of a name under which a quota counts, such as `limits.cpu`. */
export const sideOf = (charge: string): "limits" | "requests" => (charge.startsWith("limits.") ? "limits" : "requests");
export const resourceOf = (charge: string): string => charge.replace(/^(limits|requests)\./, "");

function askingLess(
  mistake: Mistake,
  workload: Workload | undefined,
  { resource: charge, ...amounts }: QuotaExcess,
): Remedy[] {
  const resource = resourceOf(charge);
  const [each = 0, used = 0, hard = 0] = [amounts.requested, amounts.used, amounts.hard].map((amount) =>
    countedAmount(resource, amount),
  );
  const own = workload ? workload.running.length + workload.pending.length : 0;
  const most = (hard - used + own * each) / (workload?.desired ?? 1);
  return /^(pods|count\/)/.test(charge) ? [] : lowering(describedBy(mistake), sideOf(charge), resource, each, most);
}

export const quotaExceeded: Rule = {
  name: "quota-exceeded",
  severity: "error",
  description: "A ResourceQuota has too little left for an object or its pods.",
  ofMistake(mistake, scene) {
    const grounds = groundsOf(mistake, "quota-exceeded");
    if (!grounds) return undefined;
    const { object, namespace, workload, headline } = mistake;
    const quota = idOf(ResourceQuotas.kind, { namespace, name: grounds.quota });
    return {
      object,
      cause: quota,
      extent: Math.max(1, workload ? missingPods(workload) : 0),
      roots: [quota, object].map((each) => ({ object: each, rule: "unit-mistake" })),
      account() {
        const charge = grounds.excess[0]?.resource ?? "";
        const container = /^(pods|count\/)/.test(charge)
          ? undefined
          : greediest(describedBy(mistake), sideOf(charge), resourceOf(charge));
        return {
          path: container ? [...container.path, "resources"] : ["spec", "replicas"],
          headline,
          details: grounds.excess.map(
            ({ resource, requested, used, hard }) =>
              `${cited(scene, quota, ["spec", "hard", resource])} allows ${resource}: ${hard}; ${used} is used, and ${workload ? "each further pod" : "this"} needs ${requested}`,
          ),
          remedies: [
            ...(workload && workload.running.length > 0 && workload.isRollingOut ? withoutSurge(workload) : []),
            raising(mistake, grounds.quota, grounds.excess, scene),
            ...grounds.excess.flatMap((excess) => askingLess(mistake, workload, excess)),
            ...(workload ? fewerReplicas(workload) : []),
          ],
        };
      },
    };
  },
};
