// Pods that a cluster took away. They are gone by the time that a plan looks, so they are noted as they go.
import { conditionOf } from "../../api/conditions.ts";
import { Pods } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { isActive } from "../../api/pod-state.ts";
import { distinct } from "../../base/collections.ts";
import type { NoteBook } from "../../store/notes.ts";
import type { Store, View } from "../../store/store.ts";
import type { ObjectId } from "../findings/finding.ts";
import type { Scene } from "./scene.ts";
import { type Workload, workloadIdOf, workloadOf } from "./workloads.ts";

/** What became of one workload's pods. */
export interface Loss {
  readonly workload: ObjectId;
  readonly how: "preempted" | "evicted" | "rejected" | "stranded";
  readonly count: number;
  readonly nodes: readonly string[];
  /** The last of them. */
  readonly pod: Pod;
}

const LOSSES: NoteBook<Loss> = { name: "lost pods" };
/** By node, the workload whose pod was last nominated for it. */
const PREEMPTORS: NoteBook<ObjectId> = { name: "preemptors" };

const BY_DISRUPTION: Readonly<Record<string, Loss["how"]>> = {
  PreemptionByScheduler: "preempted",
  DeletionByTaintManager: "evicted",
  DeletionByPodGC: "stranded",
};

function howLost({ status }: Pod): Loss["how"] | undefined {
  if (status.message?.startsWith("Pod was rejected")) return "rejected";
  return BY_DISRUPTION[conditionOf(status.conditions, "DisruptionTarget")?.reason ?? ""];
}

const recorder: View<Store> = (store) => {
  store.onWrite(Pods, (before, after) => {
    const nominated = after?.status.nominatedNodeName;
    if (nominated && !after.spec.nodeName) store.notes(PREEMPTORS).set(nominated, workloadIdOf(store, after));
    if (!before || (after && isActive(after)) || !isActive(before)) return;
    const pod = after ?? before;
    const how = howLost(pod);
    if (!how) return;
    const workload = workloadIdOf(store, pod);
    const { count = 0, nodes = [] } = store.notes(LOSSES).get(workload) ?? {};
    const all = distinct([...nodes, pod.spec.nodeName ?? ""]);
    store.notes(LOSSES).set(workload, { workload, how, count: count + 1, nodes: all, pod });
  });
  return store;
};

/** Forgets the losses so far, and notes those from now on. */
export function startNotingLosses(store: Store): void {
  store.view(recorder);
  for (const { workload } of lossesIn(store)) forgetLoss(store, workload);
}

export function forgetLoss(store: Store, workload: ObjectId): void {
  store.notes(LOSSES).set(workload, undefined);
}

export function lossesIn(store: Store): Loss[] {
  return [...store.notes(LOSSES).entries()].map(([, loss]) => loss);
}

export function lossOf(store: Store, workload: ObjectId): Loss | undefined {
  return store.notes(LOSSES).get(workload);
}

export function preemptorOn(store: Store, node: string): ObjectId | undefined {
  return store.notes(PREEMPTORS).get(node);
}

/** The workload that lost the pods. A bare pod stands for itself, though it is gone. */
export function loserOf({ cluster }: Scene, { pod }: Loss): Workload | undefined {
  return workloadOf(cluster.store, pod);
}
