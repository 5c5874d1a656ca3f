import type { PodSpec, PodStatus } from "../../api/generated/types.ts";
import { addResources, type ResourceList } from "../../api/pod-resources.ts";
import { allContainers } from "../../api/pod-state.ts";
import { compareQuantities } from "../../api/quantity.ts";

export type QosClass = NonNullable<PodStatus["qosClass"]>;

const COUNTED = ["cpu", "memory"];

function counted(amounts: ResourceList | undefined): ResourceList {
  const positive: Record<string, string> = {};
  for (const name of COUNTED) {
    const amount = amounts?.[name];
    if (amount !== undefined && compareQuantities(amount, "0") > 0) positive[name] = amount;
  }
  return positive;
}

/** Only CPU and memory count. Amounts for the pod as a whole take the place of its containers'. */
export function qosClassOf(spec: PodSpec): QosClass {
  const parts = spec.resources ? [spec.resources] : allContainers(spec).map(({ resources }) => resources);
  const requests = parts.map((part) => counted(part?.requests));
  const limits = parts.map((part) => counted(part?.limits));
  if (![...requests, ...limits].some(({ cpu, memory }) => cpu || memory)) return "BestEffort";
  if (!limits.every(({ cpu, memory }) => cpu && memory)) return "Burstable";
  const [requested, limited] = [requests, limits].map((lists) => lists.reduce((sum, each) => addResources(sum, each)));
  const isExact = (name: string): boolean => compareQuantities(requested?.[name] ?? "0", limited?.[name] ?? "0") === 0;
  return COUNTED.every(isExact) ? "Guaranteed" : "Burstable";
}
