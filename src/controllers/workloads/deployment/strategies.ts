// One step of a rollout, by each strategy. The writes of a step wake the Deployment for the next.
import { Pods } from "../../../api/generated/resources.ts";
import type { ReplicaSet } from "../../../api/generated/types.ts";
import { controllerOf } from "../../../api/object.ts";
import { isFinished } from "../../../api/pod-state.ts";
import { sumOf } from "../../../base/collections.ts";
import { index } from "../../../store/indexes.ts";
import { availableIn, maxUnavailableOf, nextSize, sizeOf } from "./bounds.ts";
import type { Rollout } from "./rollout.ts";

export function rollingStep(rollout: Rollout): void {
  const { deployment } = rollout;
  const current = rollout.current ?? rollout.createCurrent();
  if (!current) return;
  const size = nextSize(deployment, sizeOf(current), rollout.total);
  if (size !== sizeOf(current)) {
    rollout.scale(current, size);
    return;
  }
  const minAvailable = sizeOf(deployment) - maxUnavailableOf(deployment);
  // New pods that are not available yet may never be, so they do not pay for old ones.
  const spare = rollout.total - minAvailable - (size - availableIn(current));
  if (spare <= 0) return;
  shrinkOld(rollout, spare, (set) => sizeOf(set) - availableIn(set));
  const available = sumOf(rollout.sets, (set) => Math.min(availableIn(set), sizeOf(set)));
  shrinkOld(rollout, available - minAvailable, sizeOf);
}

/** Takes up to `count` pods from the old sets, the oldest first. */
function shrinkOld(rollout: Rollout, count: number, mostFrom: (set: ReplicaSet) => number): void {
  let left = count;
  for (const set of rollout.old) {
    const taken = Math.min(left, mostFrom(set));
    if (taken <= 0) continue;
    rollout.scale(set, sizeOf(set) - taken);
    left -= taken;
  }
}

const unfinishedPods = index(Pods, (pod) => (isFinished(pod) ? undefined : controllerOf(pod)?.uid));

export function recreateStep(rollout: Rollout): void {
  const { deployment, old, pass } = rollout;
  const lingers = (set: ReplicaSet): boolean =>
    sizeOf(set) > 0 || set.status.replicas > 0 || pass.store.countAt(unfinishedPods, set.metadata.uid) > 0;
  if (old.some(lingers)) {
    shrinkOld(rollout, Number.POSITIVE_INFINITY, sizeOf);
    return;
  }
  const current = rollout.current ?? rollout.createCurrent();
  if (current && sizeOf(current) !== sizeOf(deployment)) rollout.scale(current, sizeOf(deployment));
}
