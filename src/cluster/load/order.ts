import type { Manifest } from "../document.ts";
import { mayBeCustom } from "./outcome.ts";

const WORKLOADS = [
  "Pod",
  "Deployment",
  "ReplicaSet",
  "ReplicationController",
  "StatefulSet",
  "DaemonSet",
  "Job",
  "CronJob",
];
const OTHERS = "*";

/** An object may depend on those of earlier stages. */
const STAGES = [
  ["CustomResourceDefinition", "Namespace"],
  ["PriorityClass", "RuntimeClass", "StorageClass", "CSIDriver", "ServiceAccount"],
  ["Node"],
  ["LimitRange", "ResourceQuota"],
  ["PersistentVolume"],
  [OTHERS],
  WORKLOADS,
  ["HorizontalPodAutoscaler"],
];

const STAGE_OF_KIND = new Map(STAGES.flatMap((kinds, stage) => kinds.map((kind) => [kind, stage] as const)));

export function stageOf(json: Manifest): number {
  return STAGE_OF_KIND.get(mayBeCustom(json) ? OTHERS : json.kind) ?? STAGE_OF_KIND.get(OTHERS) ?? 0;
}

/** Whether a dumped pod takes from an object what it leaves out, so that even a manifest of it has to come first. */
export function completesPods(json: Manifest): boolean {
  return (json.kind === "PriorityClass" || json.kind === "RuntimeClass") && !mayBeCustom(json);
}

/** Whether an object is a pod, or makes pods. */
export function isWorkload(json: Manifest): boolean {
  return WORKLOADS.includes(json.kind) && !mayBeCustom(json);
}
