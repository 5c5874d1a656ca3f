import { ApiError, attempt } from "../../api/errors.ts";
import { PersistentVolumeClaims, Pods, StatefulSets } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { type KubeObject, keyOf } from "../../api/object.ts";
import { isActive } from "../../api/pod-state.ts";
import { isOf } from "../../api/resource.ts";
import { compareText } from "../../base/collections.ts";
import { jsonEqual } from "../../base/json.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { podDraftOf } from "../../controllers/workloads/pod-draft.ts";
import { claimsAt, ordinalsOf } from "../../controllers/workloads/stateful-set/identity.ts";
import type { Explanation } from "../../scheduler/explain.ts";
import { podsByNode } from "../../store/indexes.ts";
import { idOfObject } from "../plan/object-id.ts";
import { topOwnerOf, workloadIdOf, workloadOf } from "../plan/workloads.ts";
import { type NodeGroup, whyPending } from "./groups.ts";
import { describeWait } from "./waits.ts";

/** What the scheduler makes of some pods that are alike. */
export interface Judgement {
  /** The id of their workload, and its topmost object. */
  readonly workload: string;
  readonly owner: KubeObject;
  readonly pods: readonly [Pod, ...Pod[]];
  /** The pod does not exist: it is the one that the workload would make. */
  readonly isImagined: boolean;
  readonly explanation: Explanation;
  readonly groups: readonly NodeGroup[];
  /** What keeps it waiting whatever the nodes are like. */
  readonly wait: string | undefined;
}

/** A workload whose pods admission would refuse. */
export interface Unmade {
  readonly owner: KubeObject;
  readonly message: string;
}

export interface Explained {
  readonly judgements: readonly Judgement[];
  readonly unmade: readonly Unmade[];
}

const byName = (a: Pod, b: Pod): number => compareText(keyOf(a.metadata), keyOf(b.metadata));

export function podsWithoutNode({ store }: ControlPlane): Pod[] {
  return store.lookup(podsByNode, "").filter(isActive).sort(byName);
}

/**
 * Judges each pod alone against the cluster as it is. A workload stands for its pending pods; with none, for the pod that
 * it lacks or would make; and when it lacks none, for its first pod.
 */
export function explain(cluster: ControlPlane, subjects: readonly KubeObject[]): Explained {
  const judgements: (Judgement & { pods: [Pod, ...Pod[]] })[] = [];
  const unmade: Unmade[] = [];
  const judge = (pod: Pod, imaginedFor?: KubeObject): void => {
    const last = judgements.at(-1);
    if (last && !imaginedFor && !last.isImagined && areAlike(last.pods[0], pod)) last.pods.push(pod);
    else {
      const part = imaginedFor ?? pod;
      const [owner, workload] = [topOwnerOf(cluster.store, part), workloadIdOf(cluster.store, part)];
      const { explanation, groups } = whyPending(cluster, pod);
      const wait = pod.spec.nodeName ? undefined : describeWait(cluster.store, pod, explanation.hold);
      judgements.push({ workload, owner, pods: [pod], isImagined: Boolean(imaginedFor), explanation, groups, wait });
    }
  };
  for (const subject of subjects) {
    const existing = isOf(Pods, subject) ? [subject] : podsStandingFor(cluster, subject);
    for (const pod of existing) judge(pod);
    if (existing.length > 0) continue;
    cluster.trial(() => {
      const claims = isOf(StatefulSets, subject) ? claimsAt(subject, ordinalsOf(subject).start) : [];
      for (const { draft } of claims) attempt(() => cluster.api.create(PersistentVolumeClaims, draft));
      const pod = nextPodOf(cluster, subject);
      if (pod instanceof ApiError) unmade.push({ owner: subject, message: pod.message });
      else judge(pod, subject);
    });
  }
  return { judgements, unmade };
}

function podsStandingFor({ store }: ControlPlane, object: KubeObject): Pod[] {
  const { pending = [], running = [], desired = 0 } = workloadOf(store, object) ?? {};
  if (pending.length > 0) return pending.toSorted(byName);
  return running.length < desired ? [] : running.toSorted(byName).slice(0, 1);
}

/** The pod that a workload would make now, as admission leaves it, under the workload's name. */
export function nextPodOf({ api }: ControlPlane, workload: KubeObject): Pod | ApiError {
  const draft = podDraftOf(workload);
  if (!draft) return new ApiError(400, "BadRequest", `${idOfObject(workload)} makes no pods`);
  const metadata = { ...draft.metadata, name: undefined, generateName: `${workload.metadata.name}-` };
  const pod = attempt(() => api.create(Pods, { ...draft, metadata }, { dryRun: true }));
  return pod instanceof ApiError ? pod : { ...pod, metadata: { ...pod.metadata, name: workload.metadata.name } };
}

/** Replicas that the scheduler cannot tell apart. A generic ephemeral volume's claim goes by the pod's name. */
function areAlike(a: Pod, b: Pod): boolean {
  const traits = ({ metadata: { namespace, labels, ownerReferences }, spec }: Pod): unknown => [
    namespace,
    labels,
    ownerReferences,
    spec,
  ];
  const isSingular = ({ metadata, spec, status }: Pod): unknown =>
    !metadata.ownerReferences ||
    spec.nodeName ||
    status.nominatedNodeName ||
    spec.volumes?.some(({ ephemeral }) => ephemeral);
  return !isSingular(a) && !isSingular(b) && jsonEqual(traits(a), traits(b));
}
