import { alreadyExists, conflict, InvalidError, notFound } from "../api/errors.ts";
import type { FieldError } from "../api/field-error.ts";
import { type Draft, isDeleting, type KubeObject, type Name, withMetadata } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import { jsonEqual, shareBranches } from "../base/json.ts";
import { memoize } from "../base/memoize.ts";
import { type Catalog, catalogView } from "../kinds/catalog.ts";
import type { Kind, World } from "../kinds/kind.ts";
import { validateMetadata } from "../kinds/metadata.ts";
import type { Admission, AdmissionPlugin } from "./admission/plugin.ts";
import { checkPreconditions, isReleased, markedForDeletion } from "./deletion.ts";
import type { DeleteRequest, RequestOptions } from "./request.ts";

const MODIFIED = "the object has been modified; please apply your changes to the latest version and try again";
const LONGEST_NAME_PREFIX = 58;

/** Status is the one field whose presence the generic code has to know about. */
type MaybeWithStatus = KubeObject & { readonly status?: unknown };

const hasStatus = memoize(({ subresources }: Resource) => subresources.some(({ name }) => name === "status"));

/**
 * The verbs that change a cluster, with their rules: defaults, admission, validation and finalizers. It takes decoded
 * objects and throws ApiError. Controllers call it directly, and HTTP requests end here too.
 */
export class Api {
  readonly catalog: Catalog;
  readonly #world: World;
  readonly #pluginsFor: (resource: Resource) => readonly AdmissionPlugin[];

  constructor(world: World, plugins: readonly AdmissionPlugin[]) {
    this.#world = world;
    this.catalog = world.store.view(catalogView);
    this.#pluginsFor = memoize(({ id }) => plugins.filter(({ resource }) => !resource || resource.id === id));
  }

  get<T extends KubeObject>(resource: Resource<T>, name: Name): T {
    const object = this.#world.store.get(resource, name);
    if (!object) throw notFound(resource, name.name);
    return object;
  }

  create<T extends KubeObject>(resource: Resource<T>, draft: NoInfer<Draft<T>>, options: RequestOptions = {}): T {
    const { store, clock, random } = this.#world;
    const kind = this.catalog.of(resource);
    const admission: Admission<T> = { operation: "CREATE", resource, old: undefined, options, world: this.#world };
    // Until it is mutated, the object is as nameless as upstream's plugins see it.
    const given = identified(resource, draft, draft.metadata.name ?? "", "", "");
    const mutated = this.#mutate(kind, given, admission);
    const { name, namespace, generateName, deletionTimestamp } = mutated.metadata;
    let object: T = {
      ...mutated,
      metadata: {
        ...mutated.metadata,
        name: name || (generateName ? this.#generateName(resource, namespace, generateName) : ""),
        uid: random.uuid(),
        creationTimestamp: clock.timestamp(),
        ...(kind.isNewGeneration && { generation: 1 }),
        ...(deletionTimestamp && { deletionTimestamp: undefined, deletionGracePeriodSeconds: undefined }),
      },
      ...(hasStatus(resource) && { status: kind.initialStatus ? kind.initialStatus(mutated) : {} }),
    };
    object = kind.prepare?.(object, undefined, this.#world) ?? object;
    this.#validate(kind, object, admission, kind.validate?.(object, undefined));
    const existing = store.get(resource, object.metadata);
    if (existing) throw alreadyExists(resource, name, isDeleting(existing) ? "object is being deleted: " : "");
    return options.dryRun ? object : store.put(resource, object);
  }

  /** Replaces an object; or only its status, when `options.subresource` says so. */
  update<T extends KubeObject>(resource: Resource<T>, given: NoInfer<T>, options: RequestOptions = {}): T {
    const kind = this.catalog.of(resource);
    const old = this.get(resource, given.metadata);
    const { name, resourceVersion } = given.metadata;
    if (resourceVersion && resourceVersion !== old.metadata.resourceVersion) throw conflict(resource, name, MODIFIED);
    const admission: Admission<T> = { operation: "UPDATE", resource, old, options, world: this.#world };
    const ofStatus = options.subresource === "status";
    const mutated = this.#mutate(kind, withServerFields(given, old), admission);
    let object = shareBranches(hasStatus(resource) ? withinSubresource(mutated, old, ofStatus) : mutated, old);
    if (!ofStatus) object = kind.prepare?.(object, old, this.#world) ?? object;
    if (!ofStatus && kind.isNewGeneration?.(object, old)) {
      object = withMetadata(object, { generation: (old.metadata.generation ?? 0) + 1 });
    }
    this.#validate(
      kind,
      object,
      admission,
      ofStatus ? kind.validateStatus?.(object, old) : kind.validate?.(object, old),
    );
    return options.dryRun ? object : this.write(resource, object);
  }

  /** Returns the object's last state, and whether it is gone or waits for its grace period or its finalizers. */
  delete<T extends KubeObject>(
    resource: Resource<T>,
    name: Name,
    request: DeleteRequest = {},
  ): { object: T; gone: boolean } {
    const kind = this.catalog.of(resource);
    const old = this.get(resource, name);
    checkPreconditions(kind, old, request);
    const admission: Admission<T> = { operation: "DELETE", resource, old, options: request, world: this.#world };
    for (const plugin of this.#pluginsFor(resource)) plugin.validate?.(old, admission);
    const marked = markedForDeletion(kind, old, request, this.#world.clock.now);
    const gone = isReleased(kind, marked);
    const object = request.dryRun ? marked : this.write(resource, marked);
    return { object: gone && !kind.gracePeriod ? old : object, gone };
  }

  /**
   * A controller's own write, which is trusted: a status, a binding, an owner, a finalizer. It checks nothing, skips
   * a write that changes nothing, and completes a deletion that waited for it.
   */
  write<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T>): T {
    const { store } = this.#world;
    if (isDeleting(object) && isReleased(this.catalog.of(resource), object)) {
      store.remove(resource, object.metadata);
      return object;
    }
    const old = store.get(resource, object.metadata);
    return old && jsonEqual(old, object) ? old : store.put(resource, object);
  }

  /** Takes an object that was dumped from a cluster as fact: what it leaves out is filled in, and nothing is checked. */
  restore<T extends KubeObject>(resource: Resource<T>, fact: NoInfer<Draft<T>>): T {
    const { store, clock, random } = this.#world;
    const { name = "", uid = random.uuid(), creationTimestamp = clock.timestamp() } = fact.metadata;
    const given = identified(resource, fact, name, uid, creationTimestamp);
    const kind = this.catalog.of(resource);
    let object = kind.defaults?.(given) ?? given;
    object = kind.complete?.(object) ?? object;
    const plugins = this.#pluginsFor(resource) as readonly AdmissionPlugin<T>[];
    for (const plugin of plugins) object = plugin.complete?.(object, this.#world) ?? object;
    return store.put(resource, object);
  }

  #mutate<T extends KubeObject>(kind: Kind<T>, given: T, admission: Admission<T>): T {
    let object = kind.defaults?.(given) ?? given;
    const plugins = this.#pluginsFor(kind.resource) as readonly AdmissionPlugin<T>[];
    for (const plugin of plugins) object = plugin.mutate?.(object, admission) ?? object;
    return object;
  }

  #validate<T extends KubeObject>(
    kind: Kind<T>,
    object: T,
    admission: Admission<T>,
    ofKind: readonly FieldError[] = [],
  ) {
    const { old, options } = admission;
    const errors = [...validateMetadata(kind, object, old), ...ofKind];
    if (errors.length > 0) throw new InvalidError(kind.resource, object.metadata.name, errors);
    if (options.warn && !options.subresource) for (const text of kind.warnings?.(object, old) ?? []) options.warn(text);
    for (const plugin of this.#pluginsFor(kind.resource)) plugin.validate?.(object, admission);
  }

  #generateName(resource: Resource, namespace: string | undefined, prefix: string): string {
    const name = prefix.slice(0, LONGEST_NAME_PREFIX) + this.#world.random.nameSuffix();
    return this.#world.store.get(resource, { namespace, name })
      ? this.#generateName(resource, namespace, prefix)
      : name;
  }
}

function identified<T extends KubeObject>(
  of: Resource<T>,
  draft: Draft<T>,
  name: string,
  uid: string,
  creationTimestamp: string,
): T {
  const namespace = of.namespaced ? (draft.metadata.namespace ?? "default") : undefined;
  const metadata = { ...draft.metadata, name, namespace, uid, creationTimestamp };
  return { kind: of.kind, apiVersion: of.apiVersion, ...draft, metadata } as unknown as T;
}

/** A client cannot change these, and need not repeat them. */
function withServerFields<T extends KubeObject>(given: T, { apiVersion, kind, metadata: old }: T): T {
  const { uid, deletionTimestamp, deletionGracePeriodSeconds } = given.metadata;
  return withMetadata(
    { ...given, apiVersion, kind },
    {
      uid: uid || old.uid,
      resourceVersion: old.resourceVersion,
      generation: old.generation,
      creationTimestamp: old.creationTimestamp,
      deletionTimestamp: old.deletionTimestamp ?? deletionTimestamp,
      deletionGracePeriodSeconds: deletionGracePeriodSeconds ?? old.deletionGracePeriodSeconds,
    },
  );
}

/** The status subresource writes only status and metadata; the object itself, all but status. */
function withinSubresource<T extends MaybeWithStatus>(given: T, old: T, ofStatus: boolean): T {
  return ofStatus ? { ...old, metadata: given.metadata, status: given.status } : { ...given, status: old.status };
}
