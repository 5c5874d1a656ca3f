import { memoizeWith } from "../base/memoize.ts";
import type { Container, PodSpec, ResourceRequirements } from "./generated/types.ts";
import { isSidecar } from "./pod-state.ts";
import { addQuantities, compareQuantities, milliValue, wholeValue } from "./quantity.ts";

/** Quantities by resource name. */
export type ResourceList = Readonly<Record<string, string>>;

/** `a + b × times`, for each resource of either. */
export function addResources(a: ResourceList, b: ResourceList = {}, times = 1): ResourceList {
  const sum = { ...a };
  for (const [name, amount] of Object.entries(b)) sum[name] = addQuantities(sum[name] ?? "0", amount, times);
  return sum;
}

export function maxResources(a: ResourceList, b: ResourceList = {}): ResourceList {
  const most = { ...a };
  for (const [name, amount] of Object.entries(b)) {
    const held = most[name];
    if (held === undefined || compareQuantities(amount, held) > 0) most[name] = amount;
  }
  return most;
}

/**
 * The most that a pod's containers need at one time. Regular containers and sidecars add up; an init container runs
 * alone, beside the sidecars that started before it.
 */
export function peakOfContainers(
  containers: readonly Container[],
  initContainers: readonly Container[] | undefined,
  needsOf: (container: Container) => ResourceList | undefined,
): ResourceList {
  let sidecars: ResourceList = {};
  let whileStarting: ResourceList = {};
  for (const container of initContainers ?? []) {
    if (isSidecar(container)) sidecars = addResources(sidecars, needsOf(container));
    else whileStarting = maxResources(whileStarting, addResources(needsOf(container) ?? {}, sidecars));
  }
  const regular = containers.reduce<ResourceList>((sum, container) => addResources(sum, needsOf(container)), {});
  return maxResources(addResources(regular, sidecars), whileStarting);
}

/** The resources that `spec.resources` can set for the pod as a whole. */
export function isPodLevelResource(name: string): boolean {
  return name === "cpu" || name === "memory" || name.startsWith("hugepages-");
}

/**
 * Makes a function for a pod's total, with pod-level amounts and overhead. A container that leaves out a resource of
 * `assumed` counts with that amount. Pods that share their containers share the result.
 */
export function podTotal(side: "requests" | "limits", assumed: ResourceList = {}): (spec: PodSpec) => ResourceList {
  const total = memoizeWith(
    (
      containers: readonly Container[],
      init?: readonly Container[],
      own?: ResourceRequirements,
      overhead?: ResourceList,
    ) => {
      const podLevel = Object.entries(own?.[side] ?? {}).filter(([name]) => isPodLevelResource(name));
      const amounts = {
        ...peakOfContainers(containers, init, ({ resources }) => ({ ...assumed, ...resources?.[side] })),
        ...Object.fromEntries(podLevel),
      };
      // Overhead raises a limit, but does not make one.
      const added = Object.entries(overhead ?? {}).filter(([name]) => side === "requests" || name in amounts);
      return addResources(amounts, Object.fromEntries(added));
    },
  );
  return (spec) => total(spec.containers, spec.initContainers, spec.resources, spec.overhead);
}

export const podRequests: (spec: PodSpec) => ResourceList = podTotal("requests");
export const podLimits: (spec: PodSpec) => ResourceList = podTotal("limits");

/** A quantity in the unit that placement counts it in: thousandths for CPU, whole units for all else. */
export function countedAmount(resource: string, quantity: string | undefined): number {
  return quantity === undefined ? 0 : resource === "cpu" ? milliValue(quantity) : wholeValue(quantity);
}
