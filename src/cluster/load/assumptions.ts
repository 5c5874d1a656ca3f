// Inputs are seldom a whole cluster. This adds what they must have had around them.
import { attempt } from "../../api/errors.ts";
import { Namespaces, Pods, PriorityClasses, ServiceAccounts } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import type { KubeObject } from "../../api/object.ts";
import { isOf, type Resource } from "../../api/resource.ts";
import type { ControlPlane } from "../control-plane.ts";
import type { Loaded } from "./outcome.ts";

/** A name that no namespace can have is left to the object's own validation. */
export function ensureNamespace(cluster: ControlPlane, name: string): void {
  if (!cluster.store.get(Namespaces, { name }))
    attempt(() => cluster.api.create(Namespaces, { metadata: { name }, spec: {} }));
  ensureAccount(cluster, name, "default");
}

export function ensureDefaultAccounts(
  cluster: ControlPlane,
  namespaces: readonly KubeObject[] = cluster.store.list(Namespaces),
): void {
  for (const { metadata } of namespaces) ensureAccount(cluster, metadata.name, "default");
}

function ensureAccount({ store, api }: ControlPlane, namespace: string | undefined, name: string): void {
  if (!store.get(ServiceAccounts, { namespace, name })) api.restore(ServiceAccounts, { metadata: { namespace, name } });
}

/**
 * A dumped pod proves that its namespace, its ServiceAccount and its PriorityClass existed. Where the dump leaves out one
 * of these kinds altogether, they are added, so that the pod's replacement is not refused for the lack of them.
 */
export function assumeWhatFactsNeed(cluster: ControlPlane, loaded: readonly Loaded[]): void {
  const { store, api } = cluster;
  const dumped = new Set<Resource>();
  const namespaces = new Set<string | undefined>();
  const pods: Pod[] = [];
  for (const { resource, object, isFact } of loaded) {
    if (!isFact) continue;
    dumped.add(resource);
    namespaces.add(object.metadata.namespace);
    // Replicas share their containers, and one of them tells all.
    const last = pods.at(-1);
    if (
      isOf(Pods, object) &&
      (object.spec.containers !== last?.spec.containers || object.metadata.namespace !== last.metadata.namespace)
    )
      pods.push(object);
  }
  for (const namespace of namespaces) if (namespace) ensureNamespace(cluster, namespace);
  for (const { metadata, spec } of pods) {
    const { serviceAccountName, priorityClassName: name, priority, preemptionPolicy } = spec;
    if (serviceAccountName && !dumped.has(ServiceAccounts))
      ensureAccount(cluster, metadata.namespace, serviceAccountName);
    if (name && priority && !dumped.has(PriorityClasses) && !store.get(PriorityClasses, { name })) {
      api.restore(PriorityClasses, { metadata: { name }, value: priority, preemptionPolicy });
    }
  }
}
