import { loadAll } from "js-yaml";
import { Nodes, Pods } from "../../src/api/generated/resources.ts";
import { readObject } from "../../src/apiserver/read-object.ts";
import { ControlPlane } from "../../src/cluster/control-plane.ts";
import { nodesOfPool } from "../../src/cluster/node-pool.ts";

export const START = Date.UTC(2026, 0, 1);

/** A settled cluster in this process, with nodes named node-1, node-2 and so on. */
export function testCluster({ nodes = 3, resources = undefined, ...options } = {}) {
  const cluster = new ControlPlane({ now: START, recordEvents: true, ...options });
  for (const node of nodesOfPool({ name: "node", count: nodes, resources })) cluster.api.create(Nodes, node);
  cluster.settle({ horizon: 0 });
  return cluster;
}

/** Creates or replaces objects, given as YAML or as they are, and does all the work that is due at once. */
export function put(cluster, ...manifests) {
  const stored = manifests
    .flatMap((manifest) => (typeof manifest === "string" ? loadAll(manifest) : manifest))
    .map((json) => {
      const kind = cluster.api.catalog.named(json.apiVersion, json.kind);
      const { resource } = kind;
      const { value } = readObject(kind, {
        ...json,
        metadata: { namespace: resource.namespaced ? "default" : undefined, ...json.metadata },
      });
      return cluster.store.get(resource, value.metadata)
        ? cluster.api.update(resource, value)
        : cluster.api.create(resource, value);
    });
  cluster.settle({ horizon: 0, maxSteps: 1e6 });
  return stored.at(-1);
}

export const get = (cluster, resource, name) =>
  cluster.store.get(resource, { name, namespace: resource.namespaced ? "default" : undefined });

export const podsOf = (cluster, app) => cluster.store.list(Pods).filter(({ metadata }) => metadata.labels?.app === app);

export const podSpec = (spec = {}) => ({ containers: [{ name: "app", image: "app:1" }], ...spec });

export const requesting = (requests) => ({ containers: [{ name: "app", image: "app:1", resources: { requests } }] });

export const pod = (name, spec = {}, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, labels: { app: name }, ...metadata },
  spec: podSpec(spec),
});

export const deployment = (name, replicas, spec = {}, more = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name },
  spec: {
    replicas,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: podSpec(spec) },
    ...more,
  },
});

export const service = (name, spec = {}) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name },
  spec: { selector: { app: name }, ports: [{ port: 80 }], ...spec },
});
