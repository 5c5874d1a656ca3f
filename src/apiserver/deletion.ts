import { conflict } from "../api/errors.ts";
import { hasFinalizer, isDeleting, type KubeObject, withMetadata } from "../api/object.ts";
import { FINALIZERS } from "../api/well-known.ts";
import { SECOND, timestampOf } from "../base/clock.ts";
import type { Kind } from "../kinds/kind.ts";
import type { DeleteRequest } from "./request.ts";

export function checkPreconditions({ resource }: Kind, { metadata }: KubeObject, request: DeleteRequest): void {
  const { uid, resourceVersion } = request.preconditions ?? {};
  const fail = (field: string, wanted: string, found: string | undefined, guess: string): never => {
    const why = `the ${field} in the precondition (${wanted}) does not match the ${field} in record (${found})`;
    const by = { ...resource, id: resource.group ? `${resource.kind}.${resource.group}` : resource.kind };
    throw conflict(by, metadata.name, `${why}. The object might have been ${guess}`);
  };
  if (uid !== undefined && uid !== metadata.uid) fail("UID", uid, metadata.uid, "deleted and then recreated");
  if (resourceVersion !== undefined && resourceVersion !== metadata.resourceVersion) {
    fail("ResourceVersion", resourceVersion, metadata.resourceVersion, "modified");
  }
}

/** The object as a delete request leaves it. A repeated request can shorten the grace period, but not lengthen it. */
export function markedForDeletion<T extends KubeObject>(
  kind: Kind<T>,
  object: T,
  request: DeleteRequest,
  now: number,
): T {
  const begun = kind.beginDeletion?.(object) ?? object;
  const { deletionTimestamp, deletionGracePeriodSeconds: before = 0, generation, finalizers } = begun.metadata;
  const asked = kind.gracePeriod?.(object, request.gracePeriodSeconds) ?? 0;
  const seconds = deletionTimestamp ? Math.min(asked, before) : asked;
  const since = deletionTimestamp ? Date.parse(deletionTimestamp) - before * SECOND : now;
  return withMetadata(begun, {
    deletionTimestamp: timestampOf(since + seconds * SECOND),
    deletionGracePeriodSeconds: kind.holdsDeletion?.(object) ? undefined : seconds,
    generation: generation && !deletionTimestamp ? generation + 1 : generation,
    finalizers: withPropagation(finalizers, request.propagationPolicy ?? defaultPolicy(kind, object, request)),
  });
}

/** The cluster's own controllers always cascade. */
function defaultPolicy(
  { orphansByDefault }: Kind,
  object: KubeObject,
  { user, warn }: DeleteRequest,
): string | undefined {
  if (!orphansByDefault || !user || hasFinalizer(object, FINALIZERS.foreground)) return undefined;
  if (orphansByDefault.warning) warn?.(orphansByDefault.warning);
  return "Orphan";
}

/** The garbage collector learns of a propagation policy through a finalizer. */
function withPropagation(finalizers: readonly string[] | undefined, policy: string | undefined) {
  if (policy === undefined) return finalizers;
  const others = finalizers?.filter((each) => each !== FINALIZERS.orphan && each !== FINALIZERS.foreground) ?? [];
  if (policy === "Orphan") others.push(FINALIZERS.orphan);
  if (policy === "Foreground") others.push(FINALIZERS.foreground);
  return others.length > 0 ? others : undefined;
}

/** Whether an object was deleted and nothing keeps it any longer. */
export function isReleased<T extends KubeObject>(kind: Kind<T>, object: T): boolean {
  const { finalizers, deletionGracePeriodSeconds } = object.metadata;
  return isDeleting(object) && !finalizers?.length && !deletionGracePeriodSeconds && !kind.holdsDeletion?.(object);
}
