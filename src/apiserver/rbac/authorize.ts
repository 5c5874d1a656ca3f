import { ApiError, aggregate } from "../../api/errors.ts";
import type { SubjectAccessReviewStatus } from "../../api/generated/types.ts";
import type { Store } from "../../store/store.ts";
import type { User } from "../request.ts";
import { type Binding, bindingsOf, rightsOf, rulesOfRole, subjectFor } from "./bindings.ts";
import { type Access, allows, fullResource } from "./rules.ts";
import { isMaster } from "./users.ts";

export type { Access };

const quoted = (text: string): string => JSON.stringify(text);

const namespaceOf = (access: Access): string | undefined => ("path" in access ? undefined : access.namespace);

function bindingThatAllows(store: Store, user: User, access: Access): Binding | undefined {
  const namespace = namespaceOf(access);
  return bindingsOf(store, user, namespace).find(({ roleRef }) =>
    rulesOfRole(store, roleRef, namespace)?.some((rule) => allows(rule, access)),
  );
}

export function isAllowed(store: Store, user: User, access: Access): boolean {
  return isMaster(user) || bindingThatAllows(store, user, access) !== undefined;
}

/** The decision with its reason, as an access review reports it. */
export function decide(store: Store, user: User, access: Access): SubjectAccessReviewStatus {
  if (isMaster(user)) return { allowed: true };
  const binding = bindingThatAllows(store, user, access);
  if (binding) return { allowed: true, reason: `RBAC: allowed by ${describeGrant(binding, user)}` };
  const { missing } = rightsOf(store, user, namespaceOf(access));
  return { allowed: false, reason: missing.length > 0 ? `RBAC: ${aggregate(missing)}` : undefined };
}

function describeGrant(binding: Binding, user: User): string {
  const { name, namespace } = binding.metadata;
  const { kind = "", name: who = "", namespace: home = namespace } = subjectFor(binding, user) ?? {};
  const subject = `${kind} ${quoted(kind === "ServiceAccount" ? `${who}/${home}` : who)}`;
  const role = `${binding.roleRef.kind} ${quoted(binding.roleRef.name)}`;
  return `${binding.kind} ${quoted(namespace ? `${name}/${namespace}` : name)} of ${role} to ${subject}`;
}

/** Refuses a request that no role of the user allows. */
export function authorize(store: Store, user: User, access: Access): void {
  if (isAllowed(store, user, access)) return;
  const { reason } = decide(store, user, access);
  const cannot = `User ${quoted(user.username)} cannot ${access.verb}`;
  const because = reason ? `: ${reason}` : "";
  if ("path" in access) {
    throw new ApiError(403, "Forbidden", `forbidden: ${cannot} path ${quoted(access.path)}${because}`, {});
  }
  const { group, resource, name, namespace } = access;
  const target = `${group ? `${resource}.${group}` : resource}${name ? ` ${quoted(name)}` : ""}`;
  const scope = namespace ? `in the namespace ${quoted(namespace)}` : "at the cluster scope";
  const why = `${cannot} resource ${quoted(fullResource(access))} in API group ${quoted(group)} ${scope}${because}`;
  const details = { name: name || undefined, group: group || undefined, kind: resource };
  throw new ApiError(403, "Forbidden", `${target} is forbidden: ${why}`, details);
}
