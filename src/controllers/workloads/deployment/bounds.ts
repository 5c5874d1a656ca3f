import type { Deployment, ReplicaSet } from "../../../api/generated/types.ts";
import { countIn } from "../../../api/int-or-percent.ts";

export const sizeOf = ({ spec }: Deployment | ReplicaSet): number => spec.replicas ?? 1;

export const availableIn = ({ status }: ReplicaSet): number => status.availableReplicas ?? 0;

export const isRolling = ({ spec }: Deployment): boolean => spec.strategy?.type !== "Recreate";

/** How many pods a rollout may have beyond the desired number. A percentage rounds up. */
export function maxSurgeOf(deployment: Deployment): number {
  const given = deployment.spec.strategy?.rollingUpdate?.maxSurge;
  return isRolling(deployment) ? countIn(given, sizeOf(deployment), Math.ceil) : 0;
}

/** How many of the desired pods may be unavailable. A percentage rounds down, but never so far that nothing can move. */
export function maxUnavailableOf(deployment: Deployment): number {
  if (!isRolling(deployment)) return 0;
  const allowed = countIn(deployment.spec.strategy?.rollingUpdate?.maxUnavailable, sizeOf(deployment), Math.floor);
  return Math.min(allowed === 0 && maxSurgeOf(deployment) === 0 ? 1 : allowed, sizeOf(deployment));
}

/** The size that the new ReplicaSet may have, while all sets together have `total` pods. */
export function nextSize(deployment: Deployment, size: number, total: number): number {
  const desired = sizeOf(deployment);
  if (!isRolling(deployment)) return desired;
  return Math.min(desired, size + Math.max(0, desired + maxSurgeOf(deployment) - total));
}
