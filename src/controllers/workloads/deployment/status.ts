import { conditionOf } from "../../../api/conditions.ts";
import type { Deployment, DeploymentStatus } from "../../../api/generated/types.ts";
import { SECOND } from "../../../base/clock.ts";
import { sumOf } from "../../../base/collections.ts";
import { availableIn, maxUnavailableOf, sizeOf } from "./bounds.ts";
import { hasDeadline } from "./conditions.ts";
import type { Rollout } from "./rollout.ts";

const COMPLETE = "NewReplicaSetAvailable";
const TIMED_OUT = "ProgressDeadlineExceeded";
const PAUSED = "DeploymentPaused";

export function countsOf({ deployment, sets, current, total }: Rollout): DeploymentStatus {
  const available = sumOf(sets, availableIn);
  return {
    observedGeneration: deployment.metadata.generation,
    replicas: sumOf(sets, ({ status }) => status.replicas ?? 0) || undefined,
    updatedReplicas: current?.status.replicas || undefined,
    readyReplicas: sumOf(sets, ({ status }) => status.readyReplicas ?? 0) || undefined,
    availableReplicas: available || undefined,
    unavailableReplicas: Math.max(0, total - available) || undefined,
  };
}

export function isComplete(deployment: Deployment, counts: DeploymentStatus): boolean {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = counts;
  const desired = sizeOf(deployment);
  return replicas === desired && updatedReplicas === desired && availableReplicas === desired;
}

const outdatedIn = ({ replicas = 0, updatedReplicas = 0 }: DeploymentStatus): number => replicas - updatedReplicas;

function hasProgressed(before: DeploymentStatus, after: DeploymentStatus): boolean {
  const growing = ["updatedReplicas", "readyReplicas", "availableReplicas"] as const;
  return outdatedIn(after) < outdatedIn(before) || growing.some((count) => (after[count] ?? 0) > (before[count] ?? 0));
}

export function judgeAvailability(
  { deployment, conditions }: Rollout,
  { availableReplicas = 0 }: DeploymentStatus,
): void {
  const [status, reason, message] =
    availableReplicas >= sizeOf(deployment) - maxUnavailableOf(deployment)
      ? (["True", "MinimumReplicasAvailable", "Deployment has minimum availability."] as const)
      : (["False", "MinimumReplicasUnavailable", "Deployment does not have minimum availability."] as const);
  conditions.set({ type: "Available", status, reason, message });
}

/** Time spent paused does not count toward the deadline. */
export function judgePause({ deployment, conditions }: Rollout): void {
  const known = conditions.progress?.reason;
  const { paused = false } = deployment.spec;
  if (!hasDeadline(deployment) || known === TIMED_OUT || paused === (known === PAUSED)) return;
  const [reason, message] = paused ? [PAUSED, "Deployment is paused"] : ["DeploymentResumed", "Deployment is resumed"];
  conditions.set({ type: "Progressing", status: "Unknown", reason, message });
}

export function judgeProgress({ deployment, conditions, current, pass }: Rollout, counts: DeploymentStatus): void {
  const type = "Progressing";
  if (!hasDeadline(deployment)) conditions.remove(type);
  // Scaling, or losing pods, after a rollout has ended is not a rollout.
  if (!hasDeadline(deployment) || (conditions.progress?.reason === COMPLETE && outdatedIn(counts) === 0)) return;
  const subject = current ? `ReplicaSet "${current.metadata.name}"` : `Deployment "${deployment.metadata.name}"`;
  if (isComplete(deployment, counts)) {
    conditions.set({ type, status: "True", reason: COMPLETE, message: `${subject} has successfully progressed.` });
  } else if (hasProgressed(deployment.status, counts)) {
    conditions.renew({ type, status: "True", reason: "ReplicaSetUpdated", message: `${subject} is progressing.` });
  }
  const { reason, lastUpdateTime } = conditions.progress ?? {};
  if (!lastUpdateTime || reason === COMPLETE || reason === TIMED_OUT) return;
  const deadline = Date.parse(lastUpdateTime) + (deployment.spec.progressDeadlineSeconds ?? 0) * SECOND;
  if (pass.clock.now <= deadline) pass.wakeAt(deadline + SECOND);
  else conditions.set({ type, status: "False", reason: TIMED_OUT, message: `${subject} has timed out progressing.` });
}

/** Shows a ReplicaSet's refusal on the Deployment: that of the current set before any other. */
export function judgeFailures({ conditions, current, old }: Rollout): void {
  const failure = (current ? [current, ...old] : old)
    .map(({ status }) => conditionOf(status.conditions, "ReplicaFailure"))
    .find((condition) => condition !== undefined);
  if (failure) conditions.set(failure);
  else conditions.remove("ReplicaFailure");
}
