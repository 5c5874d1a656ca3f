import { notFound } from "../../api/errors.ts";
import { Namespaces } from "../../api/generated/resources.ts";
import { isDeleting } from "../../api/object.ts";
import type { AdmissionPlugin } from "./plugin.ts";
import { Refusal } from "./refusal.ts";

const IMMORTAL = ["default", "kube-system", "kube-public"];

/** Nothing is created in a namespace that is missing, or on its way out. */
export const namespaceLifecycle: AdmissionPlugin = {
  mutate(object, { operation, resource, world }) {
    const name = object.metadata.namespace;
    if (operation !== "CREATE" || name === undefined) return object;
    const namespace = world.store.get(Namespaces, { name });
    if (!namespace) throw notFound(Namespaces, name);
    if (!isDeleting(namespace)) return object;
    const why = `unable to create new content in namespace ${name} because it is being terminated`;
    const cause = {
      reason: "NamespaceTerminating",
      message: `namespace ${name} is being terminated`,
      field: "metadata.namespace",
    };
    throw new Refusal(resource, object, why, { type: "namespace-terminating", namespace: name }, [cause]);
  },
  validate(object, { operation, resource }) {
    if (operation === "DELETE" && resource.id === Namespaces.id && IMMORTAL.includes(object.metadata.name)) {
      throw new Refusal(resource, object, "this namespace may not be deleted");
    }
  },
};
