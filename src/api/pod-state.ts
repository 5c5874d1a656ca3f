import { isTrue } from "./conditions.ts";
import type { Container, Pod, PodSpec } from "./generated/types.ts";
import { isDeleting } from "./object.ts";

/** A finished pod holds no resources and serves nothing. */
export function isFinished({ status: { phase } }: Pod): boolean {
  return phase === "Succeeded" || phase === "Failed";
}

/** Neither finished nor on its way out: the pods that count as replicas. */
export function isActive(pod: Pod): boolean {
  return !isFinished(pod) && !isDeleting(pod);
}

export function isReady(pod: Pod): boolean {
  return isTrue(pod.status.conditions, "Ready");
}

/** An init container that keeps running beside the others. */
export function isSidecar(initContainer: Container): boolean {
  return initContainer.restartPolicy === "Always";
}

/** Init containers first. */
export function allContainers({ initContainers, containers }: PodSpec): readonly Container[] {
  return initContainers ? [...initContainers, ...containers] : containers;
}

/** The containers that run for the pod's whole life: its sidecars and its regular containers. */
export function lastingContainers({ initContainers, containers }: PodSpec): readonly Container[] {
  return initContainers ? [...initContainers.filter(isSidecar), ...containers] : containers;
}
