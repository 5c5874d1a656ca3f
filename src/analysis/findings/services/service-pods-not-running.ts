import { isReady } from "../../../api/pod-state.ts";
import { counted } from "../../../base/wording.ts";
import { remedy } from "../../fixes/remedy.ts";
import { idOfObject } from "../../plan/object-id.ts";
import { podsSelectedBy, selectorOfService } from "../../plan/services.ts";
import { type Workload, workloadsAmong } from "../../plan/workloads.ts";
import { cited } from "../phrases.ts";
import type { Rule } from "../rule.ts";
import { customPods, neighboursOf, thoseMatching } from "./candidates.ts";

/** Besides any error, these rules explain why a workload's pods do not run. */
const EXPLAINING = [
  "unschedulable",
  "node-requirements",
  "not-modelled",
  "unbound-claim",
  "daemonset-skips-nodes",
  "rollout-paused",
];

function stateOf({ desired, running, pending }: Workload): string {
  if (desired === 0) return "has 0 replicas";
  if (running.some(isReady))
    return `has ${counted(running.length, "pod")}, but none with the name or revision that the selector asks for`;
  if (running.length > 0) return `has ${counted(running.length, "pod")}, and none is ready`;
  return pending.length > 0 ? "has only Pending pods" : "has made no pods";
}

export const servicePodsNotRunning: Rule = {
  name: "service-pods-not-running",
  severity: "warning",
  description: "A Service selects a workload, but none of the selected pods runs and is ready.",
  ofService(service, scene) {
    const { store } = scene.cluster;
    const selector = selectorOfService(service);
    const pods = podsSelectedBy(store, service);
    const serves = pods.some((pod) => pod.spec.nodeName && (isReady(pod) || service.spec.publishNotReadyAddresses));
    if (!selector || serves || customPods(scene, selector) === "surely") return undefined;
    const workloads =
      pods.length > 0 ? workloadsAmong(store, pods) : thoseMatching(neighboursOf(service, scene), selector);
    if (workloads.length === 0 || workloads.some(({ kind }) => kind.endsWith("Job"))) return undefined;
    const isParked = workloads.every(({ desired }) => desired === 0);
    return {
      object: idOfObject(service),
      // To scale to nothing is a decision, often an autoscaler's.
      severity: isParked ? "note" : undefined,
      roots: workloads.flatMap(({ id: object }) => [{ object }, ...EXPLAINING.map((rule) => ({ object, rule }))]),
      account: () => ({
        path: ["spec", "selector"],
        headline: "the pods that it selects do not run, so it serves nothing",
        details: workloads.slice(0, 3).map((workload) => `${cited(scene, workload.id)} ${stateOf(workload)}`),
        remedies: isParked
          ? workloads.map(({ id, name }) =>
              remedy("concession", `Run 1 replica of ${name}`, id, { set: ["spec", "replicas"], to: 1 }),
            )
          : [],
      }),
    };
  },
};
