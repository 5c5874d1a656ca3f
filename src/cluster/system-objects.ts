import { Namespaces, PriorityClasses } from "../api/generated/resources.ts";
import type { Draft, KubeObject } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import type { Context } from "../controllers/controller.ts";

const SYSTEM_NAMESPACES = ["default", "kube-node-lease", "kube-public", "kube-system"];

/** Adds what every cluster has from its start, unless it is there already. */
export function addSystemObjects({ store, api }: Context): void {
  const ensure = <T extends KubeObject>(resource: Resource<T>, draft: NoInfer<Draft<T>>): void => {
    if (!store.get(resource, { name: "", ...draft.metadata } as T["metadata"])) api.create(resource, draft);
  };
  for (const name of SYSTEM_NAMESPACES) ensure(Namespaces, { metadata: { name }, spec: {} });
  ensure(PriorityClasses, { metadata: { name: "system-cluster-critical" }, value: 2_000_000_000 });
  ensure(PriorityClasses, { metadata: { name: "system-node-critical" }, value: 2_000_001_000 });
}
