import { Nodes, Pods } from "../../../api/generated/resources.ts";
import { countedAmount, podRequests } from "../../../api/pod-resources.ts";
import { isActive } from "../../../api/pod-state.ts";
import { sumOf } from "../../../base/collections.ts";
import { podsByNode } from "../../../store/indexes.ts";
import { describedIn, lowering } from "../../fixes/amounts.ts";
import { moreNodes } from "../../fixes/placement/room.ts";
import { judged } from "../../fixes/placement/stuck.ts";
import { type Remedy, remedy } from "../../fixes/remedy.ts";
import { type Loss, loserOf, preemptorOn } from "../../plan/losses.ts";
import type { Scene } from "../../plan/scene.ts";
import { inSpec, type Workload, workloadOf } from "../../plan/workloads.ts";
import { cited } from "../phrases.ts";
import type { Rule } from "../rule.ts";
import { lossHeadline } from "./evicted.ts";

/** Lowers the newcomer's requests until it and its victim both fit. */
function makingDo(scene: Scene, newcomer: Workload, { pod: victim }: Loss): Remedy[] {
  const { store } = scene.cluster;
  const name = victim.spec.nodeName ?? "";
  const pods = [victim, ...store.lookup(podsByNode, name).filter(isActive)];
  return Object.entries(podRequests(newcomer.running[0]?.spec ?? newcomer.spec)).flatMap(([resource, quantity]) => {
    const used = sumOf(pods, ({ spec }) => countedAmount(resource, podRequests(spec)[resource]));
    const excess = used - countedAmount(resource, store.get(Nodes, { name })?.status.allocatable?.[resource]);
    const now = countedAmount(resource, quantity);
    return lowering(describedIn(scene, newcomer), "requests", resource, now, now - excess);
  });
}

export const preempted: Rule = {
  name: "preempted",
  severity: "warning",
  description: "Pods of higher priority push others out.",
  ofLoss(loss, scene) {
    const { store } = scene.cluster;
    const victim = loss.how === "preempted" ? loserOf(scene, loss) : undefined;
    if (!victim) return undefined;
    const id = preemptorOn(store, loss.pod.spec.nodeName ?? "");
    return {
      object: victim.id,
      severity: victim.kind === Pods.kind ? "error" : undefined,
      extent: loss.count,
      involves: id ? [id] : [],
      account() {
        const object = id && scene.stored(id)?.object;
        const newcomer = object ? workloadOf(store, object) : undefined;
        const [pod] = newcomer?.running ?? [];
        const remedies = newcomer && [
          ...makingDo(scene, newcomer, loss),
          ...moreNodes(judged(scene, victim, { ...loss.pod, spec: { ...loss.pod.spec, nodeName: undefined } })),
          remedy("sacrifice", `Remove the priorityClassName of ${newcomer.name}`, newcomer.id, {
            remove: inSpec(newcomer, "priorityClassName"),
          }),
        ];
        return {
          path: inSpec(victim, "priorityClassName"),
          headline: lossHeadline(victim, loss),
          details: [
            `${id ? cited(scene, id) : "another pod"} needs the room, and has ${pod ? `priority ${pod.spec.priority}` : "a higher priority"} to this pod's ${loss.pod.spec.priority ?? 0}`,
          ],
          remedies,
        };
      },
    };
  },
};
