import type { Store } from "../../store/store.ts";
import { serveDns } from "../traffic/dns-port.ts";
import type { ClusterNetwork } from "../traffic/pod-host.ts";
import { carriedPorts, followServices } from "../traffic/service-changes.ts";
import type { Gateway } from "./gateway.ts";
import { DNS_ADDRESS } from "./sandbox.ts";

const DNS_PORT = 53;

/** Has the gateway listen for DNS, and on each Service port that has an endpoint. Returns the way to stop following. */
export function openServiceDoors(gateway: Gateway, store: Store, network: ClusterNetwork): () => void {
  for (const protocol of ["UDP", "TCP"] as const)
    gateway.listen(protocol, DNS_ADDRESS, DNS_PORT, (flow) => serveDns(flow, network.resolve));
  const doorsByService = new Map<string, Map<string, () => void>>();
  return followServices(store, (key, service) => {
    const address = service?.spec.clusterIP;
    const served = address && address !== "None" ? carriedPorts(store, service).filter(({ isServed }) => isServed) : [];
    const wanted = new Map(served.map((port) => [`${port.protocol} ${address}:${port.port} ${port.name}`, port]));
    const doors = doorsByService.get(key) ?? new Map<string, () => void>();
    for (const [id, close] of doors) if (!wanted.has(id) && doors.delete(id)) close();
    for (const [id, { protocol, port, name }] of wanted) {
      if (!doors.has(id))
        doors.set(
          id,
          gateway.listen(protocol, address ?? "", port, (flow) => network.deliver(flow, key, name)),
        );
    }
    if (doors.size > 0) doorsByService.set(key, doors);
    else doorsByService.delete(key);
  });
}
