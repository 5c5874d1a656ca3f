import { ResourceQuotas } from "../api/generated/resources.ts";
import { nextRelease, usageOf } from "../apiserver/admission/quota/usage.ts";
import { type Controller, on, type Trigger } from "./controller.ts";

/** Any kind can be counted, so any write in a namespace that has a quota may matter. */
const onAnyWriteUnderQuota: Trigger = (wake, { store }) =>
  store.onAnyWrite(({ before, after }) => {
    if (store.count(ResourceQuotas) === 0) return;
    const namespace = (after ?? before)?.metadata.namespace;
    if (namespace && store.count(ResourceQuotas, namespace) > 0) wake(namespace);
  });

/** Publishes the usage of a namespace's quotas in their status. */
export const quotaController: Controller = {
  name: "resource-quota",
  triggers: [
    on(ResourceQuotas, (_, quota, wake) => quota && wake(quota.metadata.namespace ?? "")),
    onAnyWriteUnderQuota,
  ],
  reconcile(namespace, context) {
    for (const quota of context.store.list(ResourceQuotas, namespace)) {
      const { hard } = quota.spec;
      context.api.write(ResourceQuotas, { ...quota, status: hard ? { hard, used: usageOf(context, quota) } : {} });
    }
    return nextRelease(context, namespace);
  },
};
