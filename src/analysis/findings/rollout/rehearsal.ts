// Restarts a Deployment in a trial, unless it can be shown beforehand that nothing would come of that.
import { ApiError, attempt } from "../../../api/errors.ts";
import { Deployments, Pods, ResourceQuotas } from "../../../api/generated/resources.ts";
import type { Deployment, Pod } from "../../../api/generated/types.ts";
import { isOf } from "../../../api/resource.ts";
import { ANNOTATIONS, LABELS } from "../../../api/well-known.ts";
import { memoizeWith } from "../../../base/memoize.ts";
import { podDraftOf } from "../../../controllers/workloads/pod-draft.ts";
import { countFeasibleNodes } from "../../../scheduler/explain.ts";
import { REQUIRED } from "../../fixes/placement/terms.ts";
import { HORIZON, settle, waitsForTime } from "../../plan/play.ts";
import type { Scene } from "../../plan/scene.ts";
import { type Workload, workloadOf } from "../../plan/workloads.ts";

/** One more pod of a workload, and the number of nodes that would take it. Nothing, if the API would refuse it. */
export const anotherPodOf: (workload: Workload, scene: Scene) => { pod: Pod; feasibleNodes: number } | undefined =
  memoizeWith(({ object }, { cluster }) => {
    const draft = podDraftOf(object);
    const pod = draft && attempt(() => cluster.api.create(Pods, draft, { dryRun: true }));
    return pod && !(pod instanceof ApiError)
      ? { pod, feasibleNodes: countFeasibleNodes(cluster, pod, cluster.options.schedulerConfig) }
      : undefined;
  });

/**
 * If there are as many nodes with room for a new pod as there are replicas, each new pod finds one that no other has
 * taken: old pods that leave only make more room. That holds unless pods affect more than their own node, as they do
 * through a quota, a volume, affinity, a hard spread, or anti-affinity over wider domains.
 */
function cannotStall(workload: Workload, scene: Scene): boolean {
  const { spec, namespace, desired } = workload;
  const staysOnItsNode =
    scene.cluster.store.count(ResourceQuotas, namespace) === 0 &&
    !spec.volumes?.some((volume) => volume.persistentVolumeClaim || volume.ephemeral) &&
    !spec.affinity?.podAffinity?.[REQUIRED] &&
    !spec.topologySpreadConstraints?.some(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule") &&
    (spec.affinity?.podAntiAffinity?.[REQUIRED] ?? []).every(({ topologyKey }) => topologyKey === LABELS.hostname);
  return staysOnItsNode && (anotherPodOf(workload, scene)?.feasibleNodes ?? 0) >= desired;
}

/** A Deployment that runs in full, and whose rollout could go wrong. */
export function needsRehearsal(workload: Workload, scene: Scene): boolean {
  const { object, desired, running, pending, isRollingOut, spec } = workload;
  const isSettled = desired > 0 && running.length === desired && pending.length === 0 && !isRollingOut;
  return (
    isOf(Deployments, object) && !object.spec.paused && isSettled && !spec.nodeName && !cannotStall(workload, scene)
  );
}

function restarted(deployment: Deployment, now: string): Deployment {
  const { template } = deployment.spec;
  // The time alone could equal that of an earlier restart.
  const annotations = { ...template.metadata.annotations, [ANNOTATIONS.restartedAt]: `${now} rehearsal` };
  return {
    ...deployment,
    spec: { ...deployment.spec, template: { ...template, metadata: { ...template.metadata, annotations } } },
  };
}

const rosterOf = (workload: Workload | undefined): string | undefined =>
  workload?.running.map(({ metadata }) => metadata.uid).join();

/** Does as `kubectl rollout restart`, lets `look` see the workload afterwards, and undoes it all. */
export function afterRestart<Result>(
  { object }: Workload,
  { cluster }: Scene,
  look: (after: Workload) => Result,
): Result | undefined {
  const stored = (): Deployment => cluster.api.get(Deployments, object.metadata);
  return cluster.trial(() => {
    if (
      attempt(() => cluster.api.update(Deployments, restarted(stored(), cluster.clock.timestamp()))) instanceof ApiError
    )
      return undefined;
    settle(cluster, 0);
    let after = workloadOf(cluster.store, stored());
    // A slow rollout gets as long as it keeps moving.
    for (let before: string | undefined; after?.isRollingOut && waitsForTime(after) && rosterOf(after) !== before; ) {
      before = rosterOf(after);
      settle(cluster, HORIZON);
      after = workloadOf(cluster.store, stored());
    }
    return after && look(after);
  });
}
