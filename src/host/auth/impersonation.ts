import { unescape as decodePercents } from "node:querystring";
import { ApiError } from "../../api/errors.ts";
import { authorize } from "../../apiserver/rbac/authorize.ts";
import type { ResourceAccess } from "../../apiserver/rbac/rules.ts";
import { AUTHENTICATED, accountGroups, accountNamed } from "../../apiserver/rbac/users.ts";
import type { User } from "../../apiserver/request.ts";
import type { Store } from "../../store/store.ts";

const EXTRA = "impersonate-extra-";
const UNAUTHENTICATED = "system:unauthenticated";

/** The user that a request's `Impersonate-*` headers name, if its sender may pose as each part of them. */
export function impersonated(store: Store, sender: User, headers: ReadonlyMap<string, readonly string[]>): User {
  const [username] = headers.get("impersonate-user") ?? [];
  const [uid] = headers.get("impersonate-uid") ?? [];
  const groups = headers.get("impersonate-group") ?? [];
  const extras = [...headers]
    .filter(([name]) => name.startsWith(EXTRA))
    .map(([name, values]) => [decodePercents(name.slice(EXTRA.length)), values] as const);
  if (!username)
    throw new ApiError(400, "BadRequest", "requested groups, a UID or extras without impersonating a user");

  const account = accountNamed(username);
  const identities = "authentication.k8s.io";
  const poses: Omit<ResourceAccess, "verb">[] = [
    account ? { group: "", resource: "serviceaccounts", ...account } : { group: "", resource: "users", name: username },
    ...groups.map((name) => ({ group: "", resource: "groups", name })),
    ...extras.flatMap(([subresource, values]) =>
      values.map((name) => ({ group: identities, resource: "userextras", subresource, name })),
    ),
    ...(uid ? [{ group: identities, resource: "uids", name: uid }] : []),
  ];
  for (const pose of poses) authorize(store, sender, { verb: "impersonate", ...pose });

  const given = account && groups.length === 0 ? accountGroups(account) : groups;
  const implied = username === "system:anonymous" ? UNAUTHENTICATED : AUTHENTICATED;
  return {
    username,
    uid,
    groups: given.includes(implied) || given.includes(UNAUTHENTICATED) ? given : [...given, implied],
    extra: extras.length > 0 ? Object.fromEntries(extras) : undefined,
  };
}
