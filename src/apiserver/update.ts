// What an update takes from the client's object, and what it keeps of the stored one.
import { conflict, InvalidError } from "../api/errors.ts";
import { invalid } from "../api/field-error.ts";
import { type KubeObject, withMetadata } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import { memoize } from "../base/memoize.ts";
import type { Kind, Part } from "../kinds/kind.ts";
import { identified } from "./identity.ts";

const MODIFIED = "the object has been modified; please apply your changes to the latest version and try again";

/** Status is the one field whose presence the generic code has to know about. */
export type MaybeWithStatus = KubeObject & { readonly status?: unknown };

export const hasStatus: (resource: Resource) => boolean = memoize(({ subresources }) =>
  subresources.some(({ name }) => name === "status"),
);

/** Refuses an update that was meant for a namesake, or for an older state. */
export function checkVersion({ resource, needsResourceVersion }: Kind, given: KubeObject, old: KubeObject): void {
  const { name, namespace, uid, resourceVersion } = given.metadata;
  if (uid && uid !== old.metadata.uid) {
    const key = ["/registry", resource.plural, namespace, name].filter(Boolean).join("/");
    const why = `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${old.metadata.uid}`;
    throw conflict(
      resource,
      name,
      `StorageError: invalid object, Code: 4, Key: ${key}, ResourceVersion: 0, AdditionalErrorMsg: ${why}`,
    );
  }
  if (resourceVersion && resourceVersion !== old.metadata.resourceVersion) throw conflict(resource, name, MODIFIED);
  if (!resourceVersion && needsResourceVersion) {
    const error = invalid("metadata.resourceVersion", 0, "must be specified for an update");
    throw new InvalidError({ group: resource.group, kind: resource.plural }, name, [error]);
  }
}

/** A client cannot change these, and need not repeat them. */
export function withServerFields<T extends KubeObject>(resource: Resource<T>, given: T, { metadata: old }: T): T {
  const { deletionTimestamp, deletionGracePeriodSeconds } = given.metadata;
  return identified(resource, withMetadata(given, { resourceVersion: old.resourceVersion }), {
    ...old,
    deletionTimestamp: old.deletionTimestamp ?? deletionTimestamp,
    deletionGracePeriodSeconds: deletionGracePeriodSeconds ?? old.deletionGracePeriodSeconds,
  });
}

/** Where there is a status subresource, only that writes the status. */
export function withStatusOf<T extends MaybeWithStatus>(old: T, given: T, resource: Resource): T {
  return hasStatus(resource) ? { ...given, status: old.status } : given;
}

function takeStatus<T extends MaybeWithStatus>({ metadata, status }: T, old: T, { schema }: Resource): T {
  // The status of a built-in kind brings its metadata along. That of a custom one does not.
  return { ...old, metadata: schema ? metadata : { ...old.metadata, managedFields: metadata.managedFields }, status };
}

/** Nothing for an update of the whole object, which `scale` is too. */
export function partOf<T extends KubeObject>(kind: Kind<T>, subresource = ""): Part<T> | undefined {
  if (subresource !== "status") return kind.parts?.[subresource];
  return {
    take: (given, old) => takeStatus(given, old, kind.resource),
    validate: (object, old) => kind.validateStatus?.(object, old) ?? [],
    ...kind.parts?.status,
  };
}
