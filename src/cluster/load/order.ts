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

const stageOfKind = (kind: string): number => STAGES.findIndex((kinds) => kinds.includes(kind));

export function stageOf(json: Manifest): number {
  const stage = mayBeCustom(json) ? -1 : stageOfKind(json.kind);
  return stage < 0 ? stageOfKind(OTHERS) : stage;
}

/** Whether an object is a pod, or makes pods. */
export function isWorkload(json: Manifest): boolean {
  return WORKLOADS.includes(json.kind) && !mayBeCustom(json);
}
