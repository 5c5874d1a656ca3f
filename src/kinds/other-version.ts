import type { KubeObject } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import type { Kind } from "./kind.ts";

/** Serves a stored kind under another version too. Its table is the same. */
export function otherVersion<T extends KubeObject, Stored extends KubeObject>(
  resource: Resource<T>,
  stored: Kind<Stored>,
  toStored: (object: T) => Omit<Stored, "apiVersion" | "kind">,
  fromStored: (object: Stored) => Omit<T, "apiVersion" | "kind">,
): Kind<T> {
  const typed = <O extends KubeObject>({ apiVersion, kind }: Resource<O>, body: Omit<O, "apiVersion" | "kind">): O =>
    ({ ...body, kind, apiVersion }) as O;
  const store = (object: T): Stored => typed(stored.resource, toStored(object));
  return {
    resource,
    storedAs: {
      resource: stored.resource,
      toStored: store,
      fromStored: (object) => typed(resource, fromStored(object as Stored)),
    },
    columns: (stored.columns ?? []).map((column) => ({
      ...column,
      cell: (object, now) => column.cell(store(object), now),
    })),
  };
}
