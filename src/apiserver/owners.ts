import type { OwnerReference } from "../api/generated/types.ts";
import { controllerOf, type KubeObject } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import { catalogView } from "../kinds/catalog.ts";
import type { Store } from "../store/store.ts";

/** An object of any kind, with the resource that it is stored under. */
export interface Stored {
  readonly resource: Resource;
  readonly object: KubeObject;
}

/** The owner that a dependent names, if it exists. A namesake with another uid is not it. */
export function findOwner(store: Store, dependent: KubeObject, reference: OwnerReference): Stored | undefined {
  const resource = store.view(catalogView).referredTo(reference)?.resource;
  if (!resource) return undefined;
  const namespace = resource.namespaced ? dependent.metadata.namespace : undefined;
  const object = store.get(resource, { namespace, name: reference.name });
  return object?.metadata.uid === reference.uid ? { resource, object } : undefined;
}

export function findController(store: Store, dependent: KubeObject): Stored | undefined {
  const reference = controllerOf(dependent);
  return reference && findOwner(store, dependent, reference);
}
