import { EndpointSlices, Services } from "../../api/generated/resources.ts";
import type { Service, ServicePort } from "../../api/generated/types.ts";
import { keyOf, nameInKey } from "../../api/object.ts";
import { isOf } from "../../api/resource.ts";
import { serviceKeyOf } from "../../controllers/endpoints/slices.ts";
import type { Store } from "../../store/store.ts";
import { backendsOf } from "./balancer.ts";
import type { Protocol } from "./pod-host.ts";

/** A port of a Service that the proxy can carry, and whether any endpoint stands behind it. */
export interface CarriedPort extends ServicePort {
  readonly name: string;
  readonly protocol: Protocol;
  readonly isServed: boolean;
}

export function carriedPorts(store: Store, service: Service): CarriedPort[] {
  return (service.spec.ports ?? []).flatMap(({ name = "", protocol = "TCP", ...port }) =>
    protocol === "SCTP" ? [] : [{ ...port, name, protocol, isServed: backendsOf(store, service, name).length > 0 }],
  );
}

/**
 * Tells of every Service now, and again in the next turn of the event loop after it or its slices change.
 * Returns the way to stop.
 */
export function followServices(store: Store, tell: (key: string, service: Service | undefined) => void): () => void {
  const changed = new Set(store.list(Services).map(({ metadata }) => keyOf(metadata)));
  const flush = (): void => {
    pending = undefined;
    const keys = [...changed];
    changed.clear();
    for (const key of keys) tell(key, store.get(Services, nameInKey(key)));
  };
  let pending: NodeJS.Immediate | undefined = setImmediate(flush);
  const unfollow = store.follow(({ resource, before, after }) => {
    if (resource.id !== Services.id && resource.id !== EndpointSlices.id) return;
    for (const object of [before, after]) {
      const key = object && (isOf(EndpointSlices, object) ? serviceKeyOf(object) : keyOf(object.metadata));
      if (key) changed.add(key);
    }
    pending ??= setImmediate(flush);
  });
  return () => {
    unfollow();
    clearImmediate(pending);
  };
}
