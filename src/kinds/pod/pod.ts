import { Pods } from "../../api/generated/resources.ts";
import type { Container, Pod, PodSpec, PodStatus, ResourceRequirements } from "../../api/generated/types.ts";
import { isFinished } from "../../api/pod-state.ts";
import { memoizeWith } from "../../base/memoize.ts";
import { amend } from "../amend.ts";
import type { Kind } from "../kind.ts";
import { podSpecDefaults } from "./defaults.ts";
import { withLabelKeysResolved } from "./label-keys.ts";
import { qosClassOf } from "./qos.ts";

const pendingStatus = memoizeWith(
  (containers: readonly Container[], initContainers?: readonly Container[], resources?: ResourceRequirements) =>
    ({ phase: "Pending", qosClass: qosClassOf({ containers, initContainers, resources }) }) satisfies PodStatus,
);

function withGatedCondition(pod: Pod, now: string): Pod {
  const message = "Scheduling is blocked due to non-empty scheduling gates";
  const gated = { type: "PodScheduled", status: "False", lastTransitionTime: now, reason: "SchedulingGated", message };
  return { ...pod, status: { ...pod.status, conditions: [gated] } };
}

const statusOfNew = (spec: PodSpec): PodStatus => pendingStatus(spec.containers, spec.initContainers, spec.resources);

export const pod: Kind<Pod> = {
  resource: Pods,
  defaults: (pod) => amend(pod, { spec: podSpecDefaults(pod.spec) }),
  complete: (fact) => withLabelKeysResolved(fact, true),
  initialStatus: ({ spec }) => statusOfNew(spec),
  prepare(pod, old, { clock }) {
    if (old) return pod;
    return withLabelKeysResolved(pod.spec.schedulingGates ? withGatedCondition(pod, clock.timestamp()) : pod, false);
  },
  isNewGeneration: (pod, old) => pod.spec !== old.spec,
  gracePeriod(pod, requested) {
    if (!pod.spec.nodeName || isFinished(pod)) return 0;
    const seconds = requested ?? pod.spec.terminationGracePeriodSeconds ?? 0;
    return seconds < 0 ? 1 : seconds;
  },
  fields: {
    "spec.nodeName": ({ spec }) => spec.nodeName ?? "",
    "spec.host": ({ spec }) => spec.nodeName ?? "",
    "spec.restartPolicy": ({ spec }) => spec.restartPolicy ?? "",
    "spec.schedulerName": ({ spec }) => spec.schedulerName ?? "",
    "spec.serviceAccountName": ({ spec }) => spec.serviceAccountName ?? "",
    "spec.hostNetwork": ({ spec }) => `${spec.hostNetwork ?? false}`,
    "status.phase": ({ status }) => status.phase ?? "",
    "status.podIP": ({ status }) => status.podIP ?? "",
    "status.podIPs": () => "",
    "status.nominatedNodeName": ({ status }) => status.nominatedNodeName ?? "",
  },
};
