import { Pods, ResourceQuotas } from "../../../api/generated/resources.ts";
import type { Pod, ResourceQuota } from "../../../api/generated/types.ts";
import type { KubeObject } from "../../../api/object.ts";
import { addResources } from "../../../api/pod-resources.ts";
import { allContainers } from "../../../api/pod-state.ts";
import { addQuantities, compareQuantities } from "../../../api/quantity.ts";
import { isOf } from "../../../api/resource.ts";
import { compareText } from "../../../base/collections.ts";
import type { Admission, AdmissionPlugin } from "../plugin.ts";
import { type QuotaExcess, Refusal } from "../refusal.ts";
import { chargesOf } from "./charges.ts";
import { isInScope } from "./scopes.ts";
import { usageOf } from "./usage.ts";

/** Under a quota on one of these, every container must state it. */
const MUST_BE_STATED = [
  ["cpu", "requests", "cpu"],
  ["limits.cpu", "limits", "cpu"],
  ["limits.memory", "limits", "memory"],
  ["memory", "requests", "memory"],
  ["requests.cpu", "requests", "cpu"],
  ["requests.memory", "requests", "memory"],
] as const;

/** Refuses what would take a namespace past one of its quotas. */
export const resourceQuota: AdmissionPlugin = {
  validate(object, admission) {
    const { operation, options, world } = admission;
    const { namespace } = object.metadata;
    if (operation === "DELETE" || namespace === undefined || world.store.count(ResourceQuotas, namespace) === 0) return;
    if (options.subresource && options.subresource !== "resize") return;
    const quotas = world.store
      .list(ResourceQuotas, namespace)
      .filter(({ spec }) => isInScope(object, spec))
      .sort((a, b) => compareText(a.metadata.name, b.metadata.name));
    if (operation === "CREATE" && isOf(Pods, object)) for (const quota of quotas) requireAmounts(object, quota);
    for (const quota of quotas) requireRoom(object, quota, admission);
  },
};

function requireAmounts(pod: Pod, { metadata: { name: quota }, spec: { hard = {} } }: ResourceQuota): void {
  if (pod.spec.resources?.requests || pod.spec.resources?.limits) return;
  const missing = MUST_BE_STATED.filter(([resource]) => resource in hard)
    .map(([resource, side, name]) => {
      const silent = allContainers(pod.spec).filter(({ resources }) => resources?.[side]?.[name] === undefined);
      return { resource, containers: silent.map((container) => container.name).sort() };
    })
    .filter(({ containers }) => containers.length > 0);
  if (missing.length === 0) return;
  const list = missing.map(({ resource, containers }) => `${resource} for: ${containers.join(",")}`).join("; ");
  throw new Refusal(Pods, pod, `failed quota: ${quota}: must specify ${list}`, {
    type: "quota-needs-amounts",
    quota,
    missing,
  });
}

function requireRoom(object: KubeObject, quota: ResourceQuota, { resource, old, world }: Admission): void {
  const charges = chargesOf(resource, object, quota.spec);
  const added = old ? addResources(charges, chargesOf(resource, old, quota.spec), -1) : charges;
  const bounded = Object.entries(quota.spec.hard ?? {}).filter(
    ([name]) => compareQuantities(added[name] ?? "0", "0") > 0,
  );
  if (bounded.length === 0) return;
  const usage = usageOf(world, quota);
  const excess = bounded
    .map(
      ([name, hard]): QuotaExcess => ({
        resource: name,
        requested: added[name] ?? "0",
        used: usage[name] ?? "0",
        hard,
      }),
    )
    .filter(({ requested, used, hard }) => compareQuantities(addQuantities(used, requested), hard) > 0)
    .sort((a, b) => compareText(a.resource, b.resource));
  if (excess.length === 0) return;
  const list = (amount: keyof QuotaExcess): string =>
    excess.map((each) => `${each.resource}=${each[amount]}`).join(",");
  const { name } = quota.metadata;
  const why = `exceeded quota: ${name}, requested: ${list("requested")}, used: ${list("used")}, limited: ${list("hard")}`;
  throw new Refusal(resource, object, why, { type: "quota-exceeded", quota: name, excess });
}
