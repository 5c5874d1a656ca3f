import { notFound, refused } from "../../api/errors.ts";
import { ClusterRoleBindings, ClusterRoles, RoleBindings, Roles } from "../../api/generated/resources.ts";
import type { ClusterRole, PolicyRule } from "../../api/generated/types.ts";
import { type KubeObject, withMetadata } from "../../api/object.ts";
import { isOf } from "../../api/resource.ts";
import { distinct, groupBy } from "../../base/collections.ts";
import { jsonEqual } from "../../base/json.ts";
import type { Store } from "../../store/store.ts";
import type { AdmissionPlugin } from "../admission/plugin.ts";
import type { User } from "../request.ts";
import { isAllowed } from "./authorize.ts";
import { type Binding, rightsOf, rulesOfRole } from "./bindings.ts";
import { type Access, allows, fullResource, grantsOf } from "./rules.ts";
import { isMaster } from "./users.ts";

const EVERYTHING: readonly PolicyRule[] = [
  { verbs: ["*"], apiGroups: ["*"], resources: ["*"] },
  { verbs: ["*"], nonResourceURLs: ["*"] },
];

/** Whoever writes a role or a binding can grant only what they hold, unless they may `escalate` or `bind`. */
export const noEscalation: AdmissionPlugin = {
  validate(object, { operation, resource, old, options: { user }, world: { store } }) {
    if (!user || resource.group !== Roles.group || operation === "DELETE" || isMaster(user)) return;
    if (old && jsonEqual(withoutCollectorFields(object), withoutCollectorFields(old))) return;
    const why =
      isOf(RoleBindings, object) || isOf(ClusterRoleBindings, object)
        ? faultOfBinding(store, user, object)
        : faultOfRole(store, user, object, old);
    if (why) throw refused(resource, object.metadata.name, why);
  },
};

const withoutCollectorFields = (object: KubeObject): KubeObject =>
  withMetadata(object, { ownerReferences: undefined, finalizers: undefined, managedFields: undefined });

function faultOfRole(store: Store, user: User, role: ClusterRole, old: ClusterRole | undefined): string | undefined {
  const { name, namespace } = role.metadata;
  const { group, plural } = namespace ? Roles : ClusterRoles;
  if (isAllowed(store, user, { verb: "escalate", group, resource: plural, namespace, name })) return undefined;
  const fault = faultOfGranting(store, user, namespace, role.rules ?? []);
  if (fault || !(role.aggregationRule ?? old?.aggregationRule)) return fault;
  return (
    faultOfGranting(store, user, namespace, EVERYTHING) &&
    "must have cluster-admin privileges to use the aggregationRule"
  );
}

function faultOfBinding(store: Store, user: User, { roleRef, kind, metadata }: Binding): string | undefined {
  const { namespace } = metadata;
  const { group, plural } = roleRef.kind === "Role" ? Roles : ClusterRoles;
  if (isAllowed(store, user, { verb: "bind", group, resource: plural, namespace, name: roleRef.name }))
    return undefined;
  const rules = rulesOfRole(store, roleRef, namespace);
  if (!rules) throw notFound(kind === RoleBindings.kind ? RoleBindings : ClusterRoleBindings, roleRef.name);
  return faultOfGranting(store, user, namespace, rules);
}

function faultOfGranting(
  store: Store,
  user: User,
  namespace: string | undefined,
  granted: readonly PolicyRule[],
): string | undefined {
  const { rules, missing } = rightsOf(store, user, namespace);
  const lacking = granted.flatMap(grantsOf).filter((grant) => !rules.some((rule) => allows(rule, grant)));
  if (lacking.length === 0) return undefined;
  const who = `user ${JSON.stringify(user.username)} (groups=${listOf(user.groups)})`;
  const unresolved = missing.length > 0 ? `; resolution errors: [${missing.join(" ")}]` : "";
  return `${who} is attempting to grant RBAC permissions not currently held:\n${describe(lacking)}${unresolved}`;
}

const listOf = (items: readonly string[]): string => `[${items.map((item) => JSON.stringify(item)).join(" ")}]`;

/** One line for each resource, with its verbs. */
function describe(grants: readonly Access[]): string {
  const byTarget = groupBy(grants, (grant) => {
    if ("path" in grant) return `NonResourceURLs:${listOf([grant.path])}`;
    const names = grant.name === undefined ? "" : `, ResourceNames:${listOf([grant.name])}`;
    return `APIGroups:${listOf([grant.group])}, Resources:${listOf([fullResource(grant)])}${names}`;
  });
  return [...byTarget]
    .map(([target, alike]) => `{${target}, Verbs:${listOf(distinct(alike.map(({ verb }) => verb)))}}`)
    .sort()
    .join("\n");
}
