import { Secrets, ServiceAccounts } from "../../api/generated/resources.ts";
import type { Secret, ServiceAccount } from "../../api/generated/types.ts";
import { keyOf, type Name, withMetadata } from "../../api/object.ts";
import { index } from "../../store/indexes.ts";
import type { View } from "../../store/store.ts";
import { type Context, type Controller, on, reconciling } from "../controller.ts";
import { rootCertificateOf } from "../serving.ts";

type Issuer = (account: ServiceAccount, secret: Secret) => string;

const ACCOUNT_NAME = "kubernetes.io/service-account.name";
const ACCOUNT_UID = "kubernetes.io/service-account.uid";

/** Signing needs a key, which only a cluster that serves clients has. */
const signer: View<{ issue?: Issuer }> = () => ({});

function accountOf({ type, metadata: { namespace, annotations } }: Secret): Name | undefined {
  return type === "kubernetes.io/service-account-token"
    ? { namespace, name: annotations?.[ACCOUNT_NAME] ?? "" }
    : undefined;
}

const secretsByAccount = index(Secrets, (secret) => {
  const account = accountOf(secret);
  return account && keyOf(account);
});

/** Puts a lasting token into each Secret that asks for one, and deletes the Secret with its ServiceAccount. */
export const TOKEN_SECRETS: Controller = {
  name: "token-secrets",
  triggers: [
    on(Secrets, (_before, after, wake) => {
      if (after && accountOf(after)) wake(keyOf(after.metadata));
    }),
    on(ServiceAccounts, (before, after, wake, { store }) => {
      if (before && !after)
        for (const { metadata } of store.lookup(secretsByAccount, keyOf(before.metadata))) wake(keyOf(metadata));
    }),
  ],
  reconcile: reconciling(Secrets, fill),
};

export function beginIssuing(context: Context, issue: Issuer): void {
  context.store.view(signer).issue = issue;
  for (const secret of context.store.list(Secrets)) fill(secret, context);
}

function fill(secret: Secret, { store, api }: Context): void {
  const [name, { issue }] = [accountOf(secret), store.view(signer)];
  if (!name || !issue) return;
  const { data, metadata } = secret;
  const account = store.get(ServiceAccounts, name);
  if (!account || (metadata.annotations?.[ACCOUNT_UID] ?? account.metadata.uid) !== account.metadata.uid) {
    api.delete(Secrets, metadata);
    return;
  }
  const token = data?.token || btoa(issue(account, secret));
  const filled = {
    ...data,
    "ca.crt": btoa(rootCertificateOf(store) ?? ""),
    namespace: btoa(name.namespace ?? ""),
    token,
  };
  const annotations = { ...metadata.annotations, [ACCOUNT_UID]: account.metadata.uid };
  api.write(Secrets, withMetadata({ ...secret, data: filled }, { annotations }));
}
