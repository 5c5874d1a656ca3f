// What follows a Job's end.
import { Jobs, Pods } from "../../../api/generated/resources.ts";
import type { Job, Pod } from "../../../api/generated/types.ts";
import { hasFinalizer, isDeleting, type KubeObject, keyOf, withoutFinalizer } from "../../../api/object.ts";
import { isOf } from "../../../api/resource.ts";
import { findController } from "../../../apiserver/owners.ts";
import { SECOND } from "../../../base/clock.ts";
import { ownedBy } from "../../../store/indexes.ts";
import type { Store } from "../../../store/store.ts";
import { type Controller, on, reconciling } from "../../controller.ts";
import { byName } from "../roster.ts";
import { endingOf } from "./outcome.ts";
import { TRACKING } from "./pods.ts";

const countsPods = (job: KubeObject | undefined): boolean =>
  job !== undefined && isOf(Jobs, job) && !isDeleting(job) && !endingOf(job);

const isTrackedInVain = (store: Store, pod: Pod): boolean =>
  hasFinalizer(pod, TRACKING) && !countsPods(findController(store, pod)?.object);

/** Takes the finalizer off pods that no Job is going to count. */
export const jobTrackingController: Controller = {
  name: "job-tracking",
  triggers: [
    on(Pods, (_, pod, wake, { store }) => {
      if (pod && isTrackedInVain(store, pod)) wake(keyOf(pod.metadata));
    }),
    on(Jobs, (before, after, wake, { store }) => {
      if (!before || !countsPods(before) || countsPods(after)) return;
      const pods = ownedBy(store, Pods, before).filter((pod) => hasFinalizer(pod, TRACKING));
      for (const { metadata } of pods.sort(byName)) wake(keyOf(metadata));
    }),
  ],
  reconcile: reconciling(Pods, (pod, { store, api }) => {
    if (isTrackedInVain(store, pod)) api.write(Pods, withoutFinalizer(pod, TRACKING));
  }),
};

function expiryOf(job: Job): number | undefined {
  const { ttlSecondsAfterFinished: ttl } = job.spec;
  const endedAt = endingOf(job)?.lastTransitionTime;
  return ttl === undefined || !endedAt || isDeleting(job) ? undefined : Date.parse(endedAt) + ttl * SECOND;
}

export const jobExpiryController: Controller = {
  name: "ttl-after-finished",
  triggers: [
    on(Jobs, (_, job, wake) => {
      if (job && expiryOf(job) !== undefined) wake(keyOf(job.metadata));
    }),
  ],
  reconcile: reconciling(Jobs, (job, { api, clock }) => {
    const expiry = expiryOf(job);
    if (expiry === undefined || expiry > clock.now) return expiry;
    api.delete(Jobs, job.metadata, { propagationPolicy: "Foreground" });
    return undefined;
  }),
};
