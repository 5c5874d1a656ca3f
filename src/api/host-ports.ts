import type { ContainerPort, PodSpec } from "./generated/types.ts";
import { lastingContainers } from "./pod-state.ts";

const ANY_ADDRESS = "0.0.0.0";

/** The ports that a pod holds on its node. */
export function hostPortsOf(spec: PodSpec): ContainerPort[] {
  return lastingContainers(spec).flatMap(({ ports = [] }) => ports.filter(({ hostPort = 0 }) => hostPort > 0));
}

export function hostPortsClash(a: ContainerPort, b: ContainerPort): boolean {
  const [first, second] = [a.hostIP || ANY_ADDRESS, b.hostIP || ANY_ADDRESS];
  return (
    a.hostPort === b.hostPort &&
    (a.protocol ?? "TCP") === (b.protocol ?? "TCP") &&
    (first === second || first === ANY_ADDRESS || second === ANY_ADDRESS)
  );
}
