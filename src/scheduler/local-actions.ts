import { PersistentVolumeClaims, PersistentVolumes, Pods } from "../api/generated/resources.ts";
import { isDeleting } from "../api/object.ts";
import { reservedFor } from "../api/volumes.ts";
import { boundTo } from "../apiserver/binding.ts";
import { markDisrupted } from "../apiserver/eviction.ts";
import type { Actions } from "./controller.ts";
import {
  awaitingVolumesOn,
  disruptionBy,
  failedEvent,
  preemptedEvent,
  scheduledEvent,
  unschedulable,
  withNomination,
  withSelectedNode,
} from "./outcomes.ts";
import { PREEMPTED } from "./preemption.ts";

/** For a cluster that lives in this process. */
export const LOCAL_ACTIONS: Actions = {
  bind(pod, node, { store, clock, events }) {
    events.record(store.put(Pods, boundTo(pod, node, clock.timestamp())), scheduledEvent(pod, node));
  },

  awaitVolumes(pod, { node: { metadata }, assignments }, { api }) {
    for (const { claim, volume } of assignments) {
      if (volume) api.write(PersistentVolumes, reservedFor(volume, claim));
      else api.write(PersistentVolumeClaims, withSelectedNode(claim, metadata.name));
    }
    api.write(Pods, awaitingVolumesOn(pod, metadata.name));
  },

  leavePending(pod, setback, context) {
    const { api, clock, events } = context;
    const { preemption, message } = setback;
    events.record(api.write(Pods, unschedulable(pod, setback, clock.timestamp())), failedEvent(pod, message));
    if (!preemption) return;
    for (const nominee of preemption.displaced) api.write(Pods, withNomination(nominee, undefined));
    for (const victim of preemption.victims) {
      if (isDeleting(victim)) continue;
      markDisrupted(victim, PREEMPTED, disruptionBy(pod), context);
      api.delete(Pods, victim.metadata);
      events.record(victim, preemptedEvent(pod, preemption.node));
    }
  },
};
