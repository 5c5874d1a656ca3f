import { Nodes, Pods } from "../../api/generated/resources.ts";
import type { Node, Pod, Taint } from "../../api/generated/types.ts";
import { isDeleting, keyOf, nameInKey } from "../../api/object.ts";
import { isReportedElsewhere } from "../../api/simulation.ts";
import { tolerates } from "../../api/taints.ts";
import { markDisrupted } from "../../apiserver/eviction.ts";
import { SECOND } from "../../base/clock.ts";
import { jsonEqual } from "../../base/json.ts";
import { podsByNode } from "../../store/indexes.ts";
import type { NoteBook } from "../../store/notes.ts";
import { type Context, type Controller, on } from "../controller.ts";

/** By pod. As upstream, a countdown that has begun is not moved by further taints. */
const COUNTDOWNS: NoteBook<{ readonly uid: string; readonly endsAt: number }> = { name: "eviction countdowns" };

const NONE: readonly Taint[] = [];

const evictingTaints = (node: Node | undefined): readonly Taint[] =>
  node?.spec.taints?.filter(({ effect }) => effect === "NoExecute") ?? NONE;

/** Evicts pods from nodes with NoExecute taints. A dumped pod stays until its node's taints or its tolerations change. */
export const TAINT_EVICTION: Controller = {
  name: "taint-eviction",
  triggers: [
    on(Pods, (before, after, wake, { store }) => {
      const pod = after ?? before;
      const name = pod?.spec.nodeName;
      if (!name || before?.spec === after?.spec || (!before && isReportedElsewhere(pod))) return;
      const matters = after ? evictingTaints(store.get(Nodes, { name })).length > 0 : store.notes(COUNTDOWNS).size > 0;
      if (matters) wake(keyOf(pod.metadata));
    }),
    on(Nodes, (before, after, wake, { store }) => {
      const node = after ?? before;
      if (!node || jsonEqual(evictingTaints(before), evictingTaints(after))) return;
      for (const pod of store.lookup(podsByNode, node.metadata.name)) {
        if (before || !isReportedElsewhere(pod)) wake(keyOf(pod.metadata));
      }
    }),
  ],
  reconcile(key, context) {
    const { store, clock } = context;
    const countdowns = store.notes(COUNTDOWNS);
    const pod = store.get(Pods, nameInKey(key));
    const noted = countdowns.get(key);
    countdowns.set(key, undefined);
    if (!pod || isDeleting(pod)) return undefined;
    const begun = noted?.uid === pod.metadata.uid ? noted.endsAt : undefined;
    const grace = secondsTolerated(pod, evictingTaints(store.get(Nodes, { name: pod.spec.nodeName ?? "" })));
    if (grace === Number.POSITIVE_INFINITY) {
      if (begun !== undefined) announce(pod, "Cancelling deletion of", context);
      return undefined;
    }
    const endsAt = grace > 0 ? (begun ?? clock.now + grace * SECOND) : clock.now;
    if (endsAt <= clock.now) return evictForTaint(pod, context);
    countdowns.set(key, { uid: pod.metadata.uid, endsAt });
    return endsAt;
  },
};

/** For each taint, the first toleration that matches it counts. */
function secondsTolerated({ spec }: Pod, taints: readonly Taint[]): number {
  const seconds = taints.map((taint) => {
    const toleration = spec.tolerations?.find((each) => tolerates(each, taint));
    return toleration ? (toleration.tolerationSeconds ?? Number.POSITIVE_INFINITY) : 0;
  });
  return Math.min(...seconds);
}

function evictForTaint(pod: Pod, context: Context): void {
  announce(pod, "Marking for deletion", context);
  markDisrupted(pod, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint", context);
  context.api.delete(Pods, pod.metadata);
}

/** The event names its pod without a uid, as upstream's does, so `kubectl describe` does not show it. */
function announce({ apiVersion, kind, metadata: { namespace, name } }: Pod, what: string, { events }: Context): void {
  const about = { apiVersion, kind, metadata: { namespace, name } };
  const message = `${what} Pod ${keyOf(about.metadata)}`;
  events.record(about, {
    type: "Normal",
    reason: "TaintManagerEviction",
    message,
    source: "taint-eviction-controller",
  });
}
