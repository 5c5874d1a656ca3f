import { ConfigMaps, Namespaces, ServiceAccounts } from "../../api/generated/resources.ts";
import type { Namespace } from "../../api/generated/types.ts";
import { isDeleting } from "../../api/object.ts";
import { type Context, type Controller, on, onOwn, reconciling } from "../controller.ts";
import { rootCertificateOf, SERVING } from "../serving.ts";

const ACCOUNT = "default";
const ROOT_CA = "kube-root-ca.crt";
const ROOT_CA_NOTE = {
  "kubernetes.io/description":
    "Contains a CA bundle that can be used to verify the kube-apiserver when using internal endpoints such as the internal service IP or kubernetes.default.svc. No other usage is guaranteed across distributions of Kubernetes clusters.",
};

/** Every namespace has a default ServiceAccount and the cluster's root certificate. Both come back when deleted. */
export const NAMESPACE_DEFAULTS: Controller = {
  name: "namespace-defaults",
  triggers: [
    onOwn(Namespaces, () => false),
    on(ServiceAccounts, (before, after, wake) => {
      if (!after && before?.metadata.name === ACCOUNT) wake(before.metadata.namespace ?? "");
    }),
    on(ConfigMaps, (before, _, wake) => {
      if (before?.metadata.name === ROOT_CA) wake(before.metadata.namespace ?? "");
    }),
  ],
  reconcile: reconciling(Namespaces, furnish),
};

function furnish(of: Namespace, { store, api }: Context): void {
  if (isDeleting(of)) return;
  const namespace = of.metadata.name;
  if (!store.get(ServiceAccounts, { namespace, name: ACCOUNT })) {
    api.create(ServiceAccounts, { metadata: { namespace, name: ACCOUNT } });
  }
  const certificate = rootCertificateOf(store);
  const published = store.get(ConfigMaps, { namespace, name: ROOT_CA });
  const data = { "ca.crt": certificate ?? "" };
  if (!published) api.create(ConfigMaps, { metadata: { namespace, name: ROOT_CA, annotations: ROOT_CA_NOTE }, data });
  else if (certificate !== undefined) api.write(ConfigMaps, { ...published, data });
}

/**
 * Tells a cluster that it has loaded its files and now serves clients. It publishes the certificate, and from here on
 * an object whose owner does not exist is garbage, where before it was part of an incomplete dump.
 */
export function beginServing(context: Context, rootCertificate: string): void {
  context.store.notes(SERVING).set("", { rootCertificate });
  for (const namespace of context.store.list(Namespaces)) furnish(namespace, context);
}
