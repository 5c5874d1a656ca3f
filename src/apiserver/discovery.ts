import { BUILT_IN_RESOURCES } from "../api/generated/resources.ts";
import type { Resource } from "../api/resource.ts";
import { compareVersions } from "../api/version-order.ts";
import { compareText, groupBy } from "../base/collections.ts";
import { COMPUTED_KINDS } from "./computed.ts";

export const AGGREGATED_DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

interface Group {
  readonly name: string;
  /** The preferred one is first. */
  readonly versions: readonly GroupVersion[];
}

export interface GroupVersion {
  readonly version: string;
  readonly apiVersion: string;
  /** `/api/v1`, `/apis/apps/v1`. */
  readonly path: string;
  readonly resources: readonly Resource[];
}

/** Groups keep the order of their resources, which decides what an ambiguous name means to kubectl. */
export function groupsOf(resources: readonly Resource[]): Group[] {
  return [...groupBy(resources, ({ group }) => group)].map(([name, ofGroup]) => ({
    name,
    versions: [...groupBy(ofGroup, ({ version }) => version)]
      .sort(([a], [b]) => compareVersions(a, b))
      .map(([version, ofVersion]) => ({
        version,
        apiVersion: name ? `${name}/${version}` : version,
        path: name ? `/apis/${name}/${version}` : `/api/${version}`,
        resources: ofVersion.sort((a, b) => compareText(a.plural, b.plural)),
      })),
  }));
}

/** The documents that older clients walk through, by path. */
export function plainDiscovery(resources: readonly Resource[], serverAddress: string): Map<string, unknown> {
  const groups = groupsOf(resources);
  const named = groups.filter(({ name }) => name !== "").map(groupEntry);
  const serverAddressByClientCIDRs = [{ clientCIDR: "0.0.0.0/0", serverAddress }];
  return new Map<string, unknown>([
    ["/api", { kind: "APIVersions", versions: ["v1"], serverAddressByClientCIDRs }],
    ["/apis", { kind: "APIGroupList", apiVersion: "v1", groups: named }],
    ...named.map((group) => [`/apis/${group.name}`, { kind: "APIGroup", apiVersion: "v1", ...group }] as const),
    ...groups.flatMap(({ versions }) => versions.map((each) => [each.path, resourceList(each)] as const)),
  ]);
}

/** All at once: the core group for `/api`, and the others for `/apis`. */
export function aggregatedDiscovery(resources: readonly Resource[], core: boolean): unknown {
  const items = groupsOf(resources.filter(({ group }) => (group === "") === core)).map(({ name, versions }) => ({
    metadata: { name: name || undefined },
    versions: versions.map((each) => ({
      version: each.version,
      resources: each.resources.map(aggregatedEntry),
      freshness: "Current",
    })),
  }));
  return { kind: "APIGroupDiscoveryList", apiVersion: "apidiscovery.k8s.io/v2", metadata: {}, items };
}

function groupEntry({ name, versions }: Group) {
  const listed = versions.map(({ apiVersion, version }) => ({ groupVersion: apiVersion, version }));
  return { name, versions: listed, preferredVersion: listed[0] };
}

function namesOf({ shortNames, categories }: Resource) {
  return { ...(shortNames.length > 0 && { shortNames }), ...(categories.length > 0 && { categories }) };
}

function resourceList({ apiVersion, resources }: GroupVersion): unknown {
  const entries = resources.flatMap((resource) => {
    const { plural, singular, namespaced, kind, verbs } = resource;
    const subresources = resource.subresources.map(({ name, group, version, kind, verbs }) => ({
      name: `${plural}/${name}`,
      singularName: "",
      namespaced,
      ...(group !== resource.group && { group, version }),
      kind,
      verbs,
    }));
    return [{ name: plural, singularName: singular, namespaced, kind, verbs, ...namesOf(resource) }, ...subresources];
  });
  return { kind: "APIResourceList", apiVersion: "v1", groupVersion: apiVersion, resources: entries };
}

function aggregatedEntry(resource: Resource): unknown {
  const responseKindOf = ({ group, version, kind }: Pick<Resource, "group" | "version" | "kind">) => ({
    group,
    version,
    kind,
  });
  const subresources = resource.subresources.map((each) => ({
    subresource: each.name,
    responseKind: responseKindOf(each),
    verbs: each.verbs,
  }));
  return {
    resource: resource.plural,
    responseKind: responseKindOf(resource),
    scope: resource.namespaced ? "Namespaced" : "Cluster",
    singularResource: resource.singular,
    verbs: resource.verbs,
    ...namesOf(resource),
    ...(subresources.length > 0 && { subresources }),
  };
}

/** Kubernetes answers a wrong path in one of its own groups with a Status, and any other with plain text. */
export function isInBuiltInGroup(path: string): boolean {
  const [, root, group] = path.split("/");
  const isOwn = (resource: Resource): boolean => resource.group === group;
  return (
    root === "api" ||
    (root === "apis" && (BUILT_IN_RESOURCES.some(isOwn) || COMPUTED_KINDS.some(({ kind }) => isOwn(kind.resource))))
  );
}
