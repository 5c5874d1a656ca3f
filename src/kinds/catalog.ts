import type { KubeObject } from "../api/object.ts";
import { groupOf, type Resource } from "../api/resource.ts";
import type { View } from "../store/store.ts";
import { BUILT_IN_KINDS } from "./built-in.ts";
import type { Kind } from "./kind.ts";

/** The kinds that one cluster serves. */
export class Catalog {
  readonly #byResource = new Map<Resource, Kind>();
  readonly #byPlural = new Map<string, Kind>();
  readonly #byKind = new Map<string, Kind>();

  constructor(kinds: readonly Kind[]) {
    for (const kind of kinds) this.add(kind);
  }

  all(): Kind[] {
    return [...this.#byResource.values()];
  }

  of<T extends KubeObject>(resource: Resource<T>): Kind<T> {
    const kind = this.#byResource.get(resource) ?? this.atPath(resource.apiVersion, resource.plural) ?? { resource };
    return kind as Kind<T>;
  }

  atPath(apiVersion: string, plural: string): Kind | undefined {
    return this.#byPlural.get(`${apiVersion}/${plural}`);
  }

  /** The kind that a manifest names. */
  named(apiVersion: string, kind: string): Kind | undefined {
    return this.#byKind.get(`${apiVersion}/${kind}`);
  }

  /** The kind that a reference names, whose version does not matter. */
  referredTo({ apiVersion = "v1", kind }: { apiVersion?: string | undefined; kind: string }): Kind | undefined {
    const exact = this.named(apiVersion, kind);
    if (exact && !exact.storedAs) return exact;
    const group = groupOf(apiVersion);
    const found = exact ?? this.all().find(({ resource }) => resource.group === group && resource.kind === kind);
    return found?.storedAs ? this.of(found.storedAs.resource) : found;
  }

  add(kind: Kind): void {
    const { resource } = kind;
    this.#byResource.set(resource, kind);
    this.#byPlural.set(`${resource.apiVersion}/${resource.plural}`, kind);
    this.#byKind.set(`${resource.apiVersion}/${resource.kind}`, kind);
  }

  remove({ resource }: Kind): void {
    this.#byResource.delete(resource);
    this.#byPlural.delete(`${resource.apiVersion}/${resource.plural}`);
    this.#byKind.delete(`${resource.apiVersion}/${resource.kind}`);
  }
}

export const catalogView: View<Catalog> = () => new Catalog(BUILT_IN_KINDS);
