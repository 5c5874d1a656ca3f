import { EndpointSlices, Endpoints, Services } from "../../api/generated/resources.ts";
import type {
  Endpoint,
  EndpointAddress,
  EndpointSlice,
  EndpointSubset,
  Endpoints as EndpointsObject,
} from "../../api/generated/types.ts";
import { controllerOf, isDeleting, keyOf, nameInKey } from "../../api/object.ts";
import { ANNOTATIONS, LABELS } from "../../api/well-known.ts";
import { groupBy } from "../../base/collections.ts";
import { jsonEqual } from "../../base/json.ts";
import { type Context, type Controller, on, onOwn } from "../controller.ts";
import { MOST_ADDRESSES } from "./legacy-endpoints.ts";
import {
  familyOf,
  LAST_CHANGE,
  MANAGED_BY,
  onSlicesOf,
  type SliceContent,
  selectsPods,
  slicesManagedBy,
  writeSlice,
} from "./slices.ts";

const WRITER = "endpointslicemirroring-controller.k8s.io";
const SKIP_MIRROR = "endpointslice.kubernetes.io/skip-mirror";

/** Copies the hand-written Endpoints of a Service without a selector into slices. */
export const ENDPOINT_MIRRORING: Controller = {
  name: "endpoint-mirroring",
  triggers: [
    onOwn(Services, (before, after) => before.spec.selector !== after.spec.selector),
    on(Endpoints, (before, after, wake, { store }) => {
      const name = (after ?? before)?.metadata;
      const service = name && store.get(Services, name);
      if (service && !selectsPods(service)) wake(keyOf(name));
    }),
    onSlicesOf(WRITER, (store, name) => store.get(Services, name) !== undefined),
  ],
  reconcile(key, context) {
    const { store, api } = context;
    const name = nameInKey(key);
    const [service, source] = [store.get(Services, name), store.get(Endpoints, name)];
    const stale = new Set(slicesManagedBy(WRITER, store, name).filter((slice) => !isDeleting(slice)));
    const isMirrored = service && !selectsPods(service) && source && source.metadata.labels?.[SKIP_MIRROR] !== "true";
    if (isMirrored) mirror(source, stale, context);
    for (const slice of stale) api.delete(EndpointSlices, slice.metadata);
  },
};

/** Takes the slices that it keeps out of `spare`. */
function mirror(owner: EndpointsObject, spare: Set<EndpointSlice>, context: Context): void {
  const labels = { ...owner.metadata.labels, [MANAGED_BY]: WRITER, [LABELS.serviceName]: owner.metadata.name };
  const { [ANNOTATIONS.lastApplied]: _applied, [LAST_CHANGE]: _changed, ...copied } = owner.metadata.annotations ?? {};
  const annotations = Object.keys(copied).length > 0 ? copied : undefined;
  for (const content of owner.subsets?.flatMap(contentsOf) ?? []) {
    const old = [...spare].find(
      (slice) => slice.addressType === content.addressType && controllerOf(slice)?.uid === owner.metadata.uid,
    );
    if (old) spare.delete(old);
    const isSame = old && jsonEqual(old, { ...old, ...content, metadata: { ...old.metadata, labels, annotations } });
    if (!isSame) writeSlice(old, content, { owner, labels, annotations }, context);
  }
}

function contentsOf({ addresses = [], notReadyAddresses = [], ports }: EndpointSubset): SliceContent[] {
  const endpoint = ({ ip, hostname, nodeName, targetRef }: EndpointAddress, ready: boolean): Endpoint => ({
    addresses: [ip],
    conditions: { ready },
    hostname,
    targetRef,
    nodeName,
  });
  const all = [
    ...addresses.map((each) => endpoint(each, true)),
    ...notReadyAddresses.map((each) => endpoint(each, false)),
  ];
  const byFamily = groupBy(all.slice(0, MOST_ADDRESSES), (each) => familyOf(each.addresses[0] ?? ""));
  return [...byFamily].map(([addressType, endpoints]) => ({
    addressType,
    endpoints,
    ports: ports?.map(({ name = "", protocol = "TCP", port, appProtocol }) => ({ name, protocol, port, appProtocol })),
  }));
}
