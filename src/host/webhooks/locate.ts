import { joinHostPort } from "../../api/addresses.ts";
import { Services } from "../../api/generated/resources.ts";
import type { AdmissionServiceReference } from "../../api/generated/types.ts";
import { slicesOfService } from "../../controllers/endpoints/slices.ts";
import type { Store } from "../../store/store.ts";

/** Stands for an address when a Service leads only to pods, which run no server. */
export const SIMULATED = Symbol("simulated");

/** Where a webhook's Service leads: its external name, or an endpoint that someone listed by hand. Throws when nowhere. */
export function locate(
  store: Store,
  { namespace, name, port = 443 }: AdmissionServiceReference,
): string | typeof SIMULATED {
  const service = store.get(Services, { namespace, name });
  if (!service) throw new Error(`service "${name}" not found`);
  if (service.spec.externalName) return joinHostPort(service.spec.externalName, port);
  const served = service.spec.ports?.find((each) => each.port === port);
  if (!served) throw new Error(`no service port ${port} found for service "${name}"`);
  for (const slice of slicesOfService(store, service.metadata)) {
    const target = slice.ports?.find((each) => (each.name ?? "") === (served.name ?? ""))?.port;
    const { addresses: [address] = [], targetRef } =
      slice.endpoints.find(({ conditions }) => conditions?.ready !== false) ?? {};
    if (target && address) return targetRef?.kind === "Pod" ? SIMULATED : joinHostPort(address, target);
  }
  throw new Error(`no endpoints available for service "${name}"`);
}
