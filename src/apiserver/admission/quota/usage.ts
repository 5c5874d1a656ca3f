import { Pods, ResourceQuotas } from "../../../api/generated/resources.ts";
import type { Pod, ResourceQuota, ResourceQuotaSpec } from "../../../api/generated/types.ts";
import { isDeleting, type KubeObject } from "../../../api/object.ts";
import type { ResourceList } from "../../../api/pod-resources.ts";
import { isFinished } from "../../../api/pod-state.ts";
import { addQuantities } from "../../../api/quantity.ts";
import type { Resource } from "../../../api/resource.ts";
import { SECOND } from "../../../base/clock.ts";
import { entryOf, mapValues } from "../../../base/collections.ts";
import type { World } from "../../../kinds/kind.ts";
import { index } from "../../../store/indexes.ts";
import type { Store, View } from "../../../store/store.ts";
import { chargesOf, countNamesOf, MEASURED } from "./charges.ts";
import { scopesOf } from "./scopes.ts";

type Tally = Record<string, string>;

function charge(tally: Tally, charges: ResourceList | undefined, times: number): void {
  for (const [name, used] of Object.entries(tally)) {
    const amount = charges?.[name];
    if (amount !== undefined) tally[name] = addQuantities(used, amount, times);
  }
}

/** By namespace, a running total for each quota that has been asked about. */
const tallies: View<Map<string | undefined, Map<ResourceQuotaSpec, Tally>>> = (store) => {
  const byNamespace = new Map<string | undefined, Map<ResourceQuotaSpec, Tally>>();
  store.observe(ResourceQuotas, (before, after) => {
    if (!before || before.spec === after?.spec) return;
    const quotas = byNamespace.get(before.metadata.namespace);
    if (quotas?.delete(before.spec) && quotas.size === 0) byNamespace.delete(before.metadata.namespace);
  });
  for (const resource of MEASURED) {
    store.observe(resource, (before, after) => {
      for (const [quota, tally] of byNamespace.get((after ?? before)?.metadata.namespace) ?? []) {
        const [old, charges] = [before, after].map((object) => object && chargesOf(resource, object, quota));
        if (old === charges) continue;
        charge(tally, old, -1);
        charge(tally, charges, 1);
      }
    });
  }
  return byNamespace;
};

function recount(store: Store, { metadata, spec }: ResourceQuota): Tally {
  const tally = mapValues(spec.hard ?? {}, () => "0");
  for (const resource of MEASURED) {
    for (const object of store.list(resource, metadata.namespace)) charge(tally, chargesOf(resource, object, spec), 1);
  }
  return tally;
}

const terminatingPods = index(Pods, (pod) =>
  isDeleting(pod) && !isFinished(pod) ? pod.metadata.namespace : undefined,
);

/** A pod that outstays its grace period, as on a lost node, stops being charged. */
function chargedUntil({ metadata: { deletionTimestamp = "", deletionGracePeriodSeconds = 0 } }: KubeObject): number {
  return Date.parse(deletionTimestamp) + (deletionGracePeriodSeconds + 1) * SECOND;
}

/** When a namespace's usage will next change by the mere passing of time. */
export function nextRelease({ store, clock }: World, namespace: string): number | undefined {
  const times = store
    .lookup(terminatingPods, namespace)
    .map(chargedUntil)
    .filter((time) => time > clock.now);
  return times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) : undefined;
}

const isMeasured = ({ id }: Resource): boolean => MEASURED.some((each) => each.id === id);

/** What is in use right now of each resource that a quota bounds. It never trails, as a quota's status can. */
export function usageOf({ store, clock }: World, quota: ResourceQuota): ResourceList {
  const { namespace = "" } = quota.metadata;
  const ofNamespace = entryOf(store.view(tallies), namespace, () => new Map<ResourceQuotaSpec, Tally>());
  const used = { ...entryOf(ofNamespace, quota.spec, () => recount(store, quota)) };
  const overdue = (pod: Pod): boolean => chargedUntil(pod) <= clock.now;
  for (const pod of store.lookup(terminatingPods, namespace).filter(overdue)) {
    charge(used, { ...chargesOf(Pods, pod, quota.spec), "count/pods": "0" }, -1);
  }
  if (scopesOf(quota.spec).length > 0) return used;
  for (const resource of store.resources().filter((each) => !isMeasured(each))) {
    for (const name of countNamesOf(resource))
      if (name in used) used[name] = addQuantities("0", `${store.count(resource, namespace)}`);
  }
  return used;
}
