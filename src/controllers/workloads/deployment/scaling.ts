// What a change of `replicas` does, also in the middle of a rollout.
import type { ReplicaSet } from "../../../api/generated/types.ts";
import { sumOf } from "../../../base/collections.ts";
import { DESIRED_REPLICAS, MAX_REPLICAS, numberAt } from "./annotations.ts";
import { availableIn, isRolling, maxSurgeOf, sizeOf } from "./bounds.ts";
import type { Rollout } from "./rollout.ts";

/** Whether `replicas` changed since the sets were last sized. */
export function wasResized({ deployment, active }: Rollout): boolean {
  const desired = sizeOf(deployment);
  return active.some((set) => (numberAt(set, DESIRED_REPLICAS) ?? desired) !== desired);
}

export function resize(rollout: Rollout): void {
  const { deployment, current, active } = rollout;
  const desired = sizeOf(deployment);
  if (active.length <= 1) {
    const only = active[0] ?? current ?? rollout.old.at(-1);
    if (only) rollout.scale(only, desired);
  } else if (current && isSaturated(current, desired)) {
    for (const set of active) if (set !== current) rollout.scale(set, 0);
  } else if (isRolling(deployment)) resizeInProportion(rollout);
}

function isSaturated(set: ReplicaSet, desired: number): boolean {
  return sizeOf(set) === desired && availableIn(set) === desired && numberAt(set, DESIRED_REPLICAS) === desired;
}

/** Each set keeps its share. The largest gets what rounding leaves over; of equals, the newer grows and the older shrinks. */
function resizeInProportion(rollout: Rollout): void {
  const { deployment, active } = rollout;
  const allowed = sizeOf(deployment) > 0 ? sizeOf(deployment) + maxSurgeOf(deployment) : 0;
  const change = allowed - sumOf(active, sizeOf);
  const sets = (change > 0 ? active.reverse() : active).sort((a, b) => sizeOf(b) - sizeOf(a));
  let left = change;
  const shares = sets.map((set) => {
    const allowedBefore = numberAt(set, MAX_REPLICAS) || deployment.status.replicas;
    const due = allowedBefore ? Math.round((sizeOf(set) * allowed) / allowedBefore) - sizeOf(set) : 0;
    const share = left === 0 ? 0 : change > 0 ? Math.min(due, left) : Math.max(due, left);
    left -= share;
    return { set, size: sizeOf(set) + share };
  });
  for (const [at, { set, size }] of shares.entries()) rollout.scale(set, Math.max(0, at === 0 ? size + left : size));
}
