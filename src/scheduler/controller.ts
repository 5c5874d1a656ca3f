import { Pods } from "../api/generated/resources.ts";
import type { Pod } from "../api/generated/types.ts";
import { isDeleting, keyOf, nameInKey } from "../api/object.ts";
import { isFinished } from "../api/pod-state.ts";
import { type Context, type Controller, on } from "../controllers/controller.ts";
import { profileOf, type SchedulerConfig } from "./config.ts";
import { decide, type Placement } from "./decide.ts";
import { holdOf } from "./hold.ts";
import { LOCAL_ACTIONS } from "./local-actions.ts";
import type { Setback } from "./setback.ts";
import { priorityOf } from "./state/resident.ts";
import { countWaiting, onPossibleCure, startWaiting, stopWaiting } from "./waiting-room.ts";

export type { SchedulerConfig };

/**
 * Carries out the scheduler's decisions. Each must show in the store at once, since the next decision builds on it;
 * on a remote cluster, that is before the API server has answered.
 */
export interface Actions {
  bind(pod: Pod, node: string, context: Context): void;
  /** Asks for the volumes, and holds the pod's place meanwhile. The pod is decided again once they are there. */
  awaitVolumes(pod: Pod, placement: Placement, context: Context): void;
  /** Says why on the pod, and removes the victims if there are any. */
  leavePending(pod: Pod, setback: Setback, context: Context): void;
}

export function schedulerControllers(
  config: SchedulerConfig | undefined,
  actions = LOCAL_ACTIONS,
): readonly Controller[] {
  const onOwnChange = on(Pods, (before, after, wake, { store }) => {
    if (after && needsNode(after)) {
      if (!before || deservesNewTry(before, after)) wake(keyOf(after.metadata));
    } else if (before && needsNode(before) && countWaiting(store) > 0) stopWaiting(store, keyOf(before.metadata));
  });
  return [
    {
      name: "scheduler",
      triggers: [onOwnChange, onPossibleCure],
      rank(key, { store }) {
        const pod = store.get(Pods, nameInKey(key));
        return pod ? -priorityOf(pod) : 0;
      },
      reconcile: (key, context) => schedule(key, context, config, actions),
    },
  ];
}

export function needsNode(pod: Pod): boolean {
  return !pod.spec.nodeName && !isDeleting(pod) && !isFinished(pod);
}

function deservesNewTry(before: Pod, after: Pod): boolean {
  const lostNomination = before.status.nominatedNodeName !== undefined && after.status.nominatedNodeName === undefined;
  const [old, { labels, uid }] = [before.metadata, after.metadata];
  return before.spec !== after.spec || old.labels !== labels || old.uid !== uid || lostNomination;
}

function schedule(key: string, context: Context, config: SchedulerConfig | undefined, actions: Actions): void {
  const { store } = context;
  stopWaiting(store, key);
  const pod = store.get(Pods, nameInKey(key));
  const profile = pod && needsNode(pod) && profileOf(pod, config);
  if (!profile) return;
  const hold = holdOf(pod, config);
  if (hold?.hold === "not-modelled") {
    const message = `Berth does not model ${hold.field}, so it cannot tell which nodes suit this pod.`;
    actions.leavePending(pod, { message, preemption: undefined, nominatedNode: undefined, failures: [] }, context);
  }
  if (hold) return;
  const decision = decide(context, pod, profile);
  if ("message" in decision) {
    // It waits first, because a victim may be gone as soon as it is deleted.
    startWaiting(store, key, pod, decision.failures);
    actions.leavePending(pod, decision, context);
  } else if (decision.assignments.length > 0) {
    actions.awaitVolumes(pod, decision, context);
    startWaiting(store, key, pod, []);
  } else actions.bind(pod, decision.node.metadata.name, context);
}
