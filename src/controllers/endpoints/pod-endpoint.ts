// How one pod appears among a Service's endpoints.
import { Nodes } from "../../api/generated/resources.ts";
import type {
  DiscoveryEndpointPort,
  Endpoint,
  EndpointHints,
  Pod,
  PodSpec,
  Service,
  ServicePort,
} from "../../api/generated/types.ts";
import { isDeleting } from "../../api/object.ts";
import { isFinished, isReady, lastingContainers } from "../../api/pod-state.ts";
import { LABELS } from "../../api/well-known.ts";
import type { Store } from "../../store/store.ts";
import { familyOf } from "./slices.ts";

const SERVING = { ready: true, serving: true, terminating: false };

export const isAddressable = (pod: Pod): boolean => Boolean(pod.status.podIP) && !isFinished(pod);

/** Whether no Service could tell two states of a pod apart. */
export function servesAlike(a: Pod, b: Pod): boolean {
  return (
    a.status.podIP === b.status.podIP &&
    a.metadata.labels === b.metadata.labels &&
    isAddressable(a) === isAddressable(b) &&
    isReady(a) === isReady(b) &&
    isDeleting(a) === isDeleting(b)
  );
}

/** A named target port that no container declares leads nowhere. */
function targetPortOn(spec: PodSpec, { port, targetPort = port, protocol = "TCP" }: ServicePort): number | undefined {
  if (typeof targetPort === "number") return targetPort;
  return lastingContainers(spec)
    .flatMap(({ ports = [] }) => ports)
    .find((declared) => declared.name === targetPort && (declared.protocol ?? "TCP") === protocol)?.containerPort;
}

export function portsOn(spec: PodSpec, service: Service): DiscoveryEndpointPort[] {
  return (service.spec.ports ?? []).flatMap((each) => {
    const { name = "", protocol = "TCP", appProtocol } = each;
    const port = targetPortOn(spec, each);
    return port === undefined ? [] : [{ name, protocol, port, appProtocol }];
  });
}

/** Nothing when the pod has no address of that family. */
export function endpointOf(pod: Pod, { metadata, spec }: Service, family: string, store: Store): Endpoint | undefined {
  const { podIP = "", podIPs } = pod.status;
  const address = familyOf(podIP) === family ? podIP : podIPs?.find(({ ip }) => familyOf(ip) === family)?.ip;
  if (!address) return undefined;
  const { nodeName, hostname, subdomain } = pod.spec;
  const { namespace, name, uid } = pod.metadata;
  const [serving, terminating] = [isReady(pod), isDeleting(pod)];
  const ready = Boolean(spec.publishNotReadyAddresses) || (serving && !terminating);
  const zone = store.get(Nodes, { name: nodeName ?? "" })?.metadata.labels?.[LABELS.zone];
  return {
    addresses: [address],
    conditions: serving && !terminating ? SERVING : { ready, serving, terminating },
    hostname: subdomain === metadata.name ? hostname : undefined,
    targetRef: { kind: "Pod", namespace, name, uid },
    nodeName,
    zone,
    hints: spec.trafficDistribution && ready ? hintsFor(spec.trafficDistribution, zone, nodeName) : undefined,
  };
}

function hintsFor(distribution: string, zone: string | undefined, node: string | undefined): EndpointHints | undefined {
  const forZones = zone ? [{ name: zone }] : undefined;
  const forNodes = node && distribution === "PreferSameNode" ? [{ name: node }] : undefined;
  return forZones || forNodes ? { forZones, forNodes } : undefined;
}
