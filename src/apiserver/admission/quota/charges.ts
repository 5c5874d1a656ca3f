// What one object costs under a quota.
import { PersistentVolumeClaims, Pods, Services } from "../../../api/generated/resources.ts";
import type { PersistentVolumeClaim, Pod, ResourceQuotaSpec, Service } from "../../../api/generated/types.ts";
import type { KubeObject } from "../../../api/object.ts";
import { maxResources, podLimits, podRequests, type ResourceList } from "../../../api/pod-resources.ts";
import { isFinished } from "../../../api/pod-state.ts";
import { isOf, type Resource } from "../../../api/resource.ts";
import { memoizeWith } from "../../../base/memoize.ts";
import { isInScope } from "./scopes.ts";

/** The resources whose objects cost more than their count. */
export const MEASURED: readonly Resource[] = [Pods, Services, PersistentVolumeClaims];

const COUNTED_BY_PLURAL = [
  "configmaps",
  "secrets",
  "replicationcontrollers",
  "resourcequotas",
  "services",
  "persistentvolumeclaims",
];
const COMPUTE = ["cpu", "memory", "ephemeral-storage"];
const NOTHING: ResourceList = {};
const FINISHED_POD: ResourceList = { "count/pods": "1" };

/** The names under which a quota counts a resource's objects. */
export function countNamesOf({ id }: Resource): string[] {
  return COUNTED_BY_PLURAL.includes(id) ? [`count/${id}`, id] : [`count/${id}`];
}

/** By the names that a quota may use. Pods that are alike give the same object. */
export function chargesOf(resource: Resource, object: KubeObject, quota: ResourceQuotaSpec): ResourceList {
  if (!isInScope(object, quota)) return NOTHING;
  if (isOf(Pods, object)) return podCharges(object);
  return {
    ...Object.fromEntries(countNamesOf(resource).map((name) => [name, "1"])),
    ...(isOf(Services, object) && serviceCharges(object)),
    ...(isOf(PersistentVolumeClaims, object) && claimCharges(object)),
  };
}

function podCharges(pod: Pod): ResourceList {
  return isFinished(pod) ? FINISHED_POD : computeCharges(podRequests(pod.spec), podLimits(pod.spec));
}

const computeCharges = memoizeWith((requests: ResourceList, limits: ResourceList): ResourceList => {
  const charges: Record<string, string> = { ...FINISHED_POD, pods: "1" };
  for (const [name, amount] of Object.entries(requests)) {
    charges[`requests.${name}`] = amount;
    if (COMPUTE.includes(name) || name.startsWith("hugepages-")) charges[name] = amount;
  }
  for (const [name, amount] of Object.entries(limits)) if (COMPUTE.includes(name)) charges[`limits.${name}`] = amount;
  return charges;
});

function serviceCharges({ spec: { type, ports = [], allocateLoadBalancerNodePorts } }: Service): ResourceList {
  if (type === "NodePort") return { "services.nodeports": `${ports.length}` };
  if (type !== "LoadBalancer") return NOTHING;
  const opened = ports.filter(({ nodePort }) => nodePort || allocateLoadBalancerNodePorts !== false);
  return { "services.nodeports": `${opened.length}`, "services.loadbalancers": "1" };
}

function claimCharges({ spec, status }: PersistentVolumeClaim): ResourceList {
  const { storage = "0" } = maxResources(spec.resources?.requests ?? {}, status.allocatedResources);
  const ofClass = `${spec.storageClassName}.storageclass.storage.k8s.io`;
  return {
    "requests.storage": storage,
    ...(spec.storageClassName && {
      [`${ofClass}/requests.storage`]: storage,
      [`${ofClass}/persistentvolumeclaims`]: "1",
    }),
  };
}
