import { Nodes } from "../../../api/generated/resources.ts";
import type { Pod } from "../../../api/generated/types.ts";
import { matches, selectorOf } from "../../../api/selector.ts";
import { holdOf } from "../../../scheduler/explain.ts";
import { placementRemedies } from "../../fixes/placement/remedies.ts";
import { judged } from "../../fixes/placement/stuck.ts";
import { podsMatching, termsOf } from "../../fixes/placement/terms.ts";
import type { Scene } from "../../plan/scene.ts";
import { missingPods, type Workload, workloadIdOf } from "../../plan/workloads.ts";
import { refusalOfPods } from "../mistakes.ts";
import { pendingHeadline } from "../phrases.ts";
import { refusedOfKind, refusedWorkloads } from "../refused-workloads.ts";
import type { Account, Root, Rule } from "../rule.ts";
import { troubledClaimOf } from "./claims.ts";
import { evidenceOf, placeOfCause } from "./evidence.ts";

export function accountOfPending(scene: Scene, workload: Workload, pod: Pod): Account {
  const stuck = judged(scene, workload, pod);
  return {
    path: placeOfCause(stuck),
    headline: pendingHeadline(workload),
    details: evidenceOf(stuck),
    remedies: placementRemedies(stuck),
  };
}

/** The workloads whose pods this one must be near, when none of those pods runs. */
function awaitedBy(workload: Workload, scene: Scene): Root[] {
  const { store } = scene.cluster;
  return termsOf(workload, "podAffinity").flatMap(({ term, isRequired }) => {
    const pods = isRequired ? podsMatching(store, term.labelSelector) : [];
    if (!isRequired || pods.some(({ spec }) => spec.nodeName)) return [];
    const refused = refusedWorkloads(scene).filter(({ labels }) =>
      labels.some((each) => matches(selectorOf(term.labelSelector), each)),
    );
    return [...pods.map((pod) => workloadIdOf(store, pod)), ...refused.map(({ id }) => id)]
      .filter((id) => id !== workload.id)
      .map((object) => ({ object }));
  });
}

export const unschedulable: Rule = {
  name: "unschedulable",
  severity: "error",
  description: "Pods stay Pending, because no node passes all their rules.",
  ofWorkload(workload, scene) {
    const { store, options } = scene.cluster;
    const { id: object, pending } = workload;
    const pod = pending.find((each) => !holdOf(each, options.schedulerConfig) && !troubledClaimOf(store, each));
    if (!pod) return undefined;
    const ownRoots = ["empty-term", "unit-mistake", "node-requirements"].map((rule) => ({ object, rule }));
    return {
      object,
      severity: scene.setting.nodesAreAssumed ? "note" : undefined,
      extent: pending.length + (refusalOfPods(workload, scene) ? 0 : missingPods(workload)),
      roots: [...ownRoots, ...refusedOfKind(scene, Nodes.kind), ...awaitedBy(workload, scene)],
      account: () => accountOfPending(scene, workload, pod),
    };
  },
};
