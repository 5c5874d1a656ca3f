// What each type of Service has, and what an update carries over or drops when the type stays or changes.
import type { ServiceSpec } from "../../api/generated/types.ts";
import { jsonEqual } from "../../base/json.ts";
import { amend, amendEach } from "../amend.ts";

export const hasClusterIp = ({ type }: ServiceSpec): boolean => type !== "ExternalName";
export const hasNodePorts = ({ type }: ServiceSpec): boolean => type === "NodePort" || type === "LoadBalancer";
export const isBalanced = ({ type }: ServiceSpec): boolean => type === "LoadBalancer";
export const needsHealthCheck = (spec: ServiceSpec): boolean =>
  isBalanced(spec) && spec.externalTrafficPolicy === "Local";
export const isHeadless = ({ clusterIPs }: ServiceSpec): boolean =>
  clusterIPs?.length === 1 && clusterIPs[0] === "None";

export function isReachableFromOutside(spec: ServiceSpec): boolean {
  return hasNodePorts(spec) || (spec.type === "ClusterIP" && spec.externalIPs !== undefined);
}

const nodePortsOf = ({ ports = [] }: ServiceSpec): number[] => ports.flatMap(({ nodePort }) => nodePort ?? []);

/** A client need not repeat what the server allocated. */
export function withAllocationsOf(old: ServiceSpec, given: ServiceSpec): ServiceSpec {
  const both = (holds: (spec: ServiceSpec) => boolean): boolean => holds(old) && holds(given);
  let spec = given;
  if (both(hasClusterIp)) {
    spec = amend(spec, { clusterIP: spec.clusterIP ?? old.clusterIP, clusterIPs: spec.clusterIPs ?? old.clusterIPs });
  }
  if (both(hasNodePorts) && spec.allocateLoadBalancerNodePorts !== false) {
    const named = nodePortsOf(spec);
    const ports = amendEach(spec.ports, (port) => {
      const nodePort = old.ports?.find(({ name }) => name === port.name)?.nodePort;
      return port.nodePort || named.includes(nodePort ?? 0) ? port : amend(port, { nodePort });
    });
    spec = amend(spec, { ports });
  }
  if (!both(needsHealthCheck)) return spec;
  return amend(spec, { healthCheckNodePort: spec.healthCheckNodePort ?? old.healthCheckNodePort });
}

/** `clusterIPs` follows `clusterIP`, for clients that know only the one. */
export function withClusterIpList(spec: ServiceSpec, old: ServiceSpec | undefined): ServiceSpec {
  const { clusterIP, clusterIPs } = spec;
  if (old && clusterIP === old.clusterIP) return amend(spec, { clusterIPs: clusterIPs ?? old.clusterIPs });
  if (!jsonEqual(clusterIPs, old?.clusterIPs)) return spec;
  return amend(spec, { clusterIPs: clusterIP ? [clusterIP] : undefined });
}

const DEPENDENT_FIELDS: readonly (readonly [(spec: ServiceSpec) => boolean, readonly (keyof ServiceSpec)[]])[] = [
  [hasClusterIp, ["clusterIP", "clusterIPs"]],
  [hasClusterIp, ["ipFamilies"]],
  [hasClusterIp, ["ipFamilyPolicy"]],
  [needsHealthCheck, ["healthCheckNodePort"]],
  [isBalanced, ["allocateLoadBalancerNodePorts"]],
  [isBalanced, ["loadBalancerClass"]],
  [isReachableFromOutside, ["externalTrafficPolicy"]],
];

/** What only the old type had is dropped, unless the update changes it, which validation then refuses. */
export function withoutLeftoversOf(old: ServiceSpec, given: ServiceSpec): ServiceSpec {
  let spec = given;
  for (const [applies, fields] of DEPENDENT_FIELDS) {
    if (!applies(old) || applies(given) || !fields.every((field) => jsonEqual(given[field], old[field]))) continue;
    for (const field of fields) spec = { ...spec, [field]: undefined };
  }
  const dropsPorts =
    hasNodePorts(old) && !hasNodePorts(given) && nodePortsOf(given).every((port) => nodePortsOf(old).includes(port));
  return dropsPorts
    ? amend(spec, { ports: amendEach(spec.ports, (port) => amend(port, { nodePort: undefined })) })
    : spec;
}
