// The annotations by which a Deployment keeps its books on its ReplicaSets.
import type { Deployment, ReplicaSet } from "../../../api/generated/types.ts";
import type { KubeObject, Labels } from "../../../api/object.ts";
import { ANNOTATIONS } from "../../../api/well-known.ts";
import { maxSurgeOf, sizeOf } from "./bounds.ts";

export const REVISION = "deployment.kubernetes.io/revision";
export const DESIRED_REPLICAS = "deployment.kubernetes.io/desired-replicas";
export const MAX_REPLICAS = "deployment.kubernetes.io/max-replicas";
const HISTORY = "deployment.kubernetes.io/revision-history";
const LONGEST_HISTORY = 2000;

const NOT_HANDED_DOWN: readonly string[] = [
  ANNOTATIONS.lastApplied,
  REVISION,
  HISTORY,
  DESIRED_REPLICAS,
  MAX_REPLICAS,
  "deprecated.deployment.rollback.to",
];

export function numberAt({ metadata }: KubeObject, annotation: string): number | undefined {
  const number = Number.parseInt(metadata.annotations?.[annotation] ?? "", 10);
  return Number.isNaN(number) ? undefined : number;
}

export const revisionOf = (set: ReplicaSet): number => numberAt(set, REVISION) ?? 0;

export function sizeAnnotations(deployment: Deployment): Labels {
  const desired = sizeOf(deployment);
  return { [DESIRED_REPLICAS]: `${desired}`, [MAX_REPLICAS]: `${desired + maxSurgeOf(deployment)}` };
}

/** The annotations of the ReplicaSet with the current template. One that is used again remembers its earlier numbers. */
export function currentAnnotations(deployment: Deployment, revision: number, set?: ReplicaSet): Labels {
  const annotations = { ...set?.metadata.annotations };
  for (const [key, value] of Object.entries(deployment.metadata.annotations ?? {})) {
    if (!NOT_HANDED_DOWN.includes(key)) annotations[key] = value;
  }
  if (set && revisionOf(set) >= revision) return annotations;
  const earlier = annotations[REVISION];
  annotations[REVISION] = `${revision}`;
  if (earlier === undefined) return annotations;
  const history = [...(annotations[HISTORY]?.split(",") ?? []), earlier];
  while (history.length > 1 && history.join().length > LONGEST_HISTORY) history.shift();
  return { ...annotations, [HISTORY]: history.join() };
}
