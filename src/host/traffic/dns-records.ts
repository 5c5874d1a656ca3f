// The names under cluster.local, as the Kubernetes DNS specification has them.
import { isIPv4 } from "node:net";
import type { Answer } from "dns-packet";
import { Namespaces, Services } from "../../api/generated/resources.ts";
import type { Endpoint, Service } from "../../api/generated/types.ts";
import { familyOf, slicesOfService } from "../../controllers/endpoints/slices.ts";
import type { Store } from "../../store/store.ts";

export const CLUSTER_DOMAIN = "cluster.local";
const TTL_SECONDS = 5;

export function addressRecord(name: string, data: string): Answer {
  return { name, type: familyOf(data) === "IPv4" ? "A" : "AAAA", ttl: TTL_SECONDS, data };
}

/** All the records of a name in the cluster's domain, or nothing when there is no such name. */
export function recordsOf(store: Store, name: string): Answer[] | undefined {
  const [area, namespace, owner, ...rest] = name.toLowerCase().split(".").reverse().slice(2);
  if (area === undefined) return [];
  if (area !== "svc" && area !== "pod") return undefined;
  if (namespace !== undefined && !store.get(Namespaces, { name: namespace })) return undefined;
  if (owner === undefined) return [];
  if (area === "pod") {
    const address = owner.replaceAll("-", ".");
    return rest.length === 0 && isIPv4(address) ? [addressRecord(name, address)] : undefined;
  }
  const service = store.get(Services, { namespace, name: owner });
  const records = service ? recordsUnder(service, name, rest, store) : [];
  return records.length > 0 ? records : undefined;
}

/** `labels` are those before the Service's name, last first. */
function recordsUnder(service: Service, name: string, labels: readonly string[], store: Store): Answer[] {
  const { type, externalName = "", clusterIP, clusterIPs = [], ports = [] } = service.spec;
  if (type === "ExternalName") {
    return labels.length > 0 ? [] : [{ name, type: "CNAME", ttl: TTL_SECONDS, data: externalName.replace(/\.$/, "") }];
  }
  const domain = `${service.metadata.name}.${service.metadata.namespace}.svc.${CLUSTER_DOMAIN}`;
  const isHeadless = clusterIP === "None";
  const members = (isHeadless || labels.length === 1 ? slicesOfService(store, service.metadata) : [])
    .filter(({ addressType }) => addressType !== "FQDN")
    .flatMap(({ endpoints = [], ports = [] }) =>
      endpoints.filter(isReady).map((endpoint) => ({ ...hostOf(endpoint), ports })),
    );
  const offers = isHeadless
    ? members.flatMap(({ host, ports }) => ports.map((port) => ({ ...port, target: `${host}.${domain}` })))
    : ports.map((port) => ({ ...port, target: domain }));
  const serviceRecord = ({ port = 0, target }: (typeof offers)[number]): Answer => ({
    name,
    type: "SRV",
    ttl: TTL_SECONDS,
    data: { priority: 0, weight: 100, port, target },
  });
  const [first, second, ...more] = labels;
  if (first === undefined) {
    const addresses = isHeadless ? members.map(({ address }) => address) : clusterIPs;
    return [...addresses.map((address) => addressRecord(name, address)), ...offers.map(serviceRecord)];
  }
  if (second === undefined)
    return members.filter(({ host }) => host === first).map(({ address }) => addressRecord(name, address));
  const asked = offers.filter(
    ({ name, protocol = "TCP" }) => `_${name}` === second && `_${protocol.toLowerCase()}` === first,
  );
  return more.length > 0 ? [] : asked.map(serviceRecord);
}

const isReady = ({ conditions }: Endpoint): boolean => conditions?.ready !== false;

function hostOf({ hostname, addresses: [address = ""] }: Endpoint): { host: string; address: string } {
  return { host: hostname ?? address.replace(/[.:]/g, "-"), address };
}
