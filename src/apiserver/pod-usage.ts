import type { Pod } from "../api/generated/types.ts";
import type { KubeObject } from "../api/object.ts";
import { isReady, lastingContainers } from "../api/pod-state.ts";
import { behaviourOf, containerLoad, type Load, type Metered } from "../api/simulation.ts";
import { valueAt } from "../base/json.ts";
import type { Store } from "../store/store.ts";
import { findController } from "./owners.ts";

/** CPU in thousandths and memory in bytes. A resource that no annotation speaks of is absent. */
export interface ContainerUsage {
  readonly name: string;
  readonly cpu: number | undefined;
  readonly memory: number | undefined;
}

/** What a running pod's containers use, by its annotations or its workload's. Without any, the pod has no metrics. */
export function podUsage(store: Store, pod: Pod): ContainerUsage[] | undefined {
  if (pod.status.phase !== "Running") return undefined;
  const parent = findController(store, pod)?.object;
  const workload = (parent && findController(store, parent)?.object) ?? parent ?? pod;
  const [cpu, memory] = [loadOn(pod, workload, "cpu"), loadOn(pod, workload, "memory")];
  if (!cpu && !memory) return undefined;
  return lastingContainers(pod.spec).map((container) => {
    const isMain = container === pod.spec.containers[0];
    return {
      name: container.name,
      cpu: cpu && Math.round(containerLoad(cpu, "cpu", container, isMain)),
      memory: memory && Math.round(containerLoad(memory, "memory", container, isMain)),
    };
  });
}

function loadOn(pod: Pod, workload: KubeObject, resource: Metered): Load | undefined {
  const [own, shared] = [behaviourOf(pod), behaviourOf(workload)];
  const field = resource === "cpu" ? "totalCpu" : "totalMemory";
  const total = shared[field] ?? own[field];
  if (own[resource] || !total) return own[resource] ?? shared[resource];
  const ready = valueAt(workload, ["status", "readyReplicas"]) ?? valueAt(workload, ["status", "numberReady"]);
  const share = isReady(pod) ? 1 / Math.max(1, Number(ready ?? 1)) : 0;
  return "amount" in total ? { amount: total.amount * share } : { percent: total.percent * share };
}
