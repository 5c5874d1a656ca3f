// The names and groups that Kubernetes gives its own users.
import type { Name } from "../../api/object.ts";
import type { User } from "../request.ts";

export const AUTHENTICATED = "system:authenticated";

/** Its members may do anything, whatever the roles say. */
const MASTERS = "system:masters";

export const ADMIN: User = { username: "admin", uid: "admin", groups: [MASTERS, AUTHENTICATED] };

/** Who the cluster's own controllers write as, in the eyes of policies and webhooks. */
export const CONTROLLER_MANAGER: User = { username: "system:kube-controller-manager", groups: [AUTHENTICATED] };

export const isMaster = ({ groups }: User): boolean => groups.includes(MASTERS);

export const accountUsername = ({ namespace = "", name }: Name): string => `system:serviceaccount:${namespace}:${name}`;

export const accountGroups = ({ namespace }: Name): string[] => [
  "system:serviceaccounts",
  `system:serviceaccounts:${namespace}`,
];

/** The ServiceAccount that a username stands for, if any. */
export function accountNamed(username: string): Name | undefined {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(username) ?? [];
  return name ? { namespace, name } : undefined;
}
