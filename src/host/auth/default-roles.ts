import { ClusterRoleBindings, ClusterRoles, RoleBindings, Roles } from "../../api/generated/resources.ts";
import type { Draft, KubeObject } from "../../api/object.ts";
import type { Resource } from "../../api/resource.ts";
import type { Context } from "../../controllers/controller.ts";
import generated from "./generated/default-roles.json" with { type: "json" };

const DEFAULTS: Readonly<Record<string, readonly (Draft<KubeObject> & Pick<KubeObject, "metadata">)[]>> =
  generated as never;

/**
 * Adds the roles and bindings that Kubernetes starts with, where they are missing. Only a cluster that serves clients
 * needs them, and they go in as facts, unchecked.
 */
export function addDefaultRoles({ store, api }: Context): void {
  const resources: readonly Resource[] = [ClusterRoles, ClusterRoleBindings, Roles, RoleBindings];
  for (const resource of resources) {
    for (const object of DEFAULTS[resource.plural] ?? []) {
      if (!store.get(resource, object.metadata)) api.restore(resource, object);
    }
  }
}
