import { ReplicaSets, ReplicationControllers, Services, StatefulSets } from "../../api/generated/resources.ts";
import type { Pod, TopologySpreadConstraint } from "../../api/generated/types.ts";
import { controllerOf } from "../../api/object.ts";
import { isOf } from "../../api/resource.ts";
import { EVERYTHING, labelValue, type Selector, selectorOf, selectorOfLabels } from "../../api/selector.ts";
import { selectorsOf } from "../../store/select.ts";
import type { Store } from "../../store/store.ts";
import type { Subject } from "../rule.ts";

/** A spread constraint, with the selector that it counts by. */
export interface Spread {
  /** Its place in the pod's list, or in the profile's defaults. */
  readonly at: number;
  readonly constraint: TopologySpreadConstraint;
  readonly selector: Selector;
}

const servicesSelecting = selectorsOf(Services, ({ spec }) => spec.selector && selectorOfLabels(spec.selector));

/** A pod without constraints gets the profile's, among the pods of its Services and its controller. */
export function spreadsOf(
  { pod, store, args }: Subject,
  when: TopologySpreadConstraint["whenUnsatisfiable"],
): Spread[] {
  const own = pod.spec.topologySpreadConstraints;
  const applying = (own?.length ? own : args.defaultConstraints).flatMap((constraint, at) =>
    constraint.whenUnsatisfiable === when ? [{ at, constraint }] : [],
  );
  if (applying.length === 0) return [];
  if (own?.length)
    return applying.map(({ at, constraint }) => ({ at, constraint, selector: ownSelector(constraint, pod) }));
  const selector = [
    ...servicesSelecting(store, pod).flatMap(({ spec }) => selectorOfLabels(spec.selector ?? {})),
    ...controllerSelector(store, pod),
  ];
  return selector.length === 0 ? [] : applying.map(({ at, constraint }) => ({ at, constraint, selector }));
}

function ownSelector({ labelSelector, matchLabelKeys = [] }: TopologySpreadConstraint, pod: Pod): Selector {
  const sameLabels = matchLabelKeys.flatMap((key) => {
    const value = labelValue(pod.metadata.labels, key);
    return value === undefined ? [] : [{ key, operator: "In", values: [value] }];
  });
  return sameLabels.length === 0 ? selectorOf(labelSelector) : [...selectorOf(labelSelector), ...sameLabels];
}

export function controllerSelector(store: Store, pod: Pod): Selector {
  const owner = controllerOf(pod);
  if (!owner) return EVERYTHING;
  const name = { namespace: pod.metadata.namespace, name: owner.name };
  if (isOf(ReplicationControllers, owner)) {
    const labels = store.get(ReplicationControllers, name)?.spec.selector;
    return labels ? selectorOfLabels(labels) : EVERYTHING;
  }
  const set = isOf(ReplicaSets, owner)
    ? store.get(ReplicaSets, name)
    : isOf(StatefulSets, owner) && store.get(StatefulSets, name);
  return set ? selectorOf(set.spec.selector) : EVERYTHING;
}
