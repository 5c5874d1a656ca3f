import { Pods } from "../api/generated/resources.ts";
import type { OwnerReference, Pod } from "../api/generated/types.ts";
import type { KubeObject } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import { memoize } from "../base/memoize.ts";
import type { Store } from "./store.ts";
import type { Index } from "./table.ts";

export function index<T extends KubeObject>(resource: Resource<T>, keysOf: Index<T>["keysOf"]): Index<T> {
  return { resource, keysOf };
}

/** Makes the same index for any resource, once for each. */
export function indexOfAny(keysOf: Index<KubeObject>["keysOf"]): <T extends KubeObject>(of: Resource<T>) => Index<T> {
  const indexOf = memoize((resource: Resource) => index(resource, keysOf));
  return <T extends KubeObject>(resource: Resource<T>) => indexOf(resource) as Index<T>;
}

/** Pods without a node stand under the empty name. */
export const podsByNode: Index<Pod> = index(Pods, (pod) => pod.spec.nodeName ?? "");

const uidsOf = memoize((owners: readonly OwnerReference[]) => owners.map(({ uid }) => uid));

/** By the uid of each owner. */
export const byOwner = indexOfAny(({ metadata: { ownerReferences } }) => ownerReferences && uidsOf(ownerReferences));

export function ownedBy<T extends KubeObject>(store: Store, resource: Resource<T>, owner: KubeObject): T[] {
  return store.lookup(byOwner(resource), owner.metadata.uid);
}
