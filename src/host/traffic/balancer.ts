import { Pods, Services } from "../../api/generated/resources.ts";
import type { Endpoint, EndpointSlice, Pod, Service } from "../../api/generated/types.ts";
import { nameInKey } from "../../api/object.ts";
import { SECOND } from "../../base/clock.ts";
import { entryOf, sumOf } from "../../base/collections.ts";
import { memoize } from "../../base/memoize.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { isAddressable } from "../../controllers/endpoints/pod-endpoint.ts";
import { slicesOfService } from "../../controllers/endpoints/slices.ts";
import { index } from "../../store/indexes.ts";
import type { Store } from "../../store/store.ts";
import { dial, relay } from "./flows.ts";
import type { Flow, PodHost } from "./pod-host.ts";

const DEFAULT_AFFINITY_SECONDS = 10_800;

/** The endpoints of one slice that take traffic, and the port that they take it on. */
interface Backends {
  readonly endpoints: readonly Endpoint[];
  readonly port: number;
}

interface Backend {
  readonly address: string;
  readonly port: number;
  /** Absent for an address outside the cluster. */
  readonly pod: Pod | undefined;
}

interface Turns {
  next: number;
  /** By client address. */
  readonly affinities: Map<string, { readonly address: string; readonly until: number }>;
}

/** A condition that is left out counts as true. */
const byState = memoize(({ endpoints = [] }: EndpointSlice) => ({
  ready: endpoints.filter(({ conditions }) => conditions?.ready !== false),
  draining: endpoints.filter(({ conditions }) => conditions?.terminating && conditions.serving !== false),
}));

/** The ready endpoints of a Service's port. When there are none, terminating ones that still serve stand in. */
export function backendsOf(store: Store, service: Service, portName: string): Backends[] {
  const slices = slicesOfService(store, service.metadata).filter(({ addressType }) => addressType !== "FQDN");
  const inState = (state: "ready" | "draining"): Backends[] =>
    slices.flatMap((slice) => {
      const port = slice.ports?.find(({ name = "" }) => name === portName)?.port;
      const endpoints = byState(slice)[state];
      return port && endpoints.length > 0 ? [{ endpoints, port }] : [];
    });
  const ready = inState("ready");
  return ready.length > 0 ? ready : inState("draining");
}

const podsByAddress = index(Pods, (pod) => (isAddressable(pod) ? pod.status.podIP : undefined));

/** Deals a Service's flows out to its endpoints in turn. It reads the store for each, so it is never out of date. */
export class Balancer {
  readonly #cluster: ControlPlane;
  readonly #pods: PodHost;
  /** A change to a Service starts its turns afresh. */
  readonly #turnsOf = memoize((_: Service) => new Map<string, Turns>());

  constructor(cluster: ControlPlane, pods: PodHost) {
    this.#cluster = cluster;
    this.#pods = pods;
  }

  deliver(flow: Flow, serviceKey: string, portName: string): void {
    const service = this.#cluster.store.get(Services, nameInKey(serviceKey));
    const backend = service && this.#choose(service, portName, flow.from);
    if (!backend) flow.stream.destroy();
    else if (backend.pod) this.#pods.deliver(flow, backend.pod, backend.port);
    else relay(flow.stream, dial(flow.protocol, backend.address, backend.port));
  }

  #choose(service: Service, portName: string, client: string): Backend | undefined {
    const { store, clock } = this.#cluster;
    const backends = backendsOf(store, service, portName);
    const turns = entryOf(this.#turnsOf(service), portName, () => ({ next: 0, affinities: new Map() }));
    const last = turns.affinities.get(client);
    let backend = last && last.until > clock.now ? backendWith(backends, last.address, store) : undefined;
    const count = sumOf(backends, ({ endpoints }) => endpoints.length);
    for (let tries = 0; !backend && tries < count; tries++) backend = backendAt(backends, turns.next++ % count, store);
    if (backend && service.spec.sessionAffinity === "ClientIP") {
      const seconds = service.spec.sessionAffinityConfig?.clientIP?.timeoutSeconds ?? DEFAULT_AFFINITY_SECONDS;
      turns.affinities.set(client, { address: backend.address, until: clock.now + seconds * SECOND });
    }
    return backend;
  }
}

/** Nothing for a pod that has gone and is listed for a moment longer: its address means nothing outside the cluster. */
function resolved({ addresses: [address = ""], targetRef }: Endpoint, port: number, store: Store): Backend | undefined {
  if (targetRef?.kind !== "Pod") return { address, port, pod: store.lookup(podsByAddress, address)[0] };
  const pod = store.get(Pods, { namespace: targetRef.namespace, name: targetRef.name ?? "" });
  return pod && isAddressable(pod) ? { address, port, pod } : undefined;
}

function backendAt(backends: readonly Backends[], position: number, store: Store): Backend | undefined {
  let at = position;
  for (const { endpoints, port } of backends) {
    const endpoint = endpoints[at];
    if (endpoint) return resolved(endpoint, port, store);
    at -= endpoints.length;
  }
  return undefined;
}

function backendWith(backends: readonly Backends[], address: string, store: Store): Backend | undefined {
  for (const { endpoints, port } of backends) {
    const endpoint = endpoints.find(({ addresses }) => addresses[0] === address);
    if (endpoint) return resolved(endpoint, port, store);
  }
  return undefined;
}
