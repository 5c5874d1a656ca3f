import { withCondition } from "../api/conditions.ts";
import { ApiError } from "../api/errors.ts";
import { PodDisruptionBudgets, Pods } from "../api/generated/resources.ts";
import type { Condition, Pod, PodDisruptionBudget } from "../api/generated/types.ts";
import { isDeleting, type KubeObject, type Name } from "../api/object.ts";
import { isActive, isReady } from "../api/pod-state.ts";
import { selectorOf } from "../api/selector.ts";
import type { World } from "../kinds/kind.ts";
import { selectorsOf } from "../store/select.ts";
import type { Store } from "../store/store.ts";
import type { Api } from "./api.ts";
import type { DeleteRequest } from "./request.ts";

const BY_EVICTION = "EvictionByEvictionAPI";

type Cluster = World & { readonly api: Api };

const VIOLATION = "Cannot evict pod as it would violate the pod's disruption budget.";
const AMBIGUOUS = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.";

export const budgetsSelecting: (store: Store, pod: KubeObject) => PodDisruptionBudget[] = selectorsOf(
  PodDisruptionBudgets,
  ({ spec }) => spec.selector && selectorOf(spec.selector),
);

/** Deletes a pod if its disruption budget allows that. Otherwise it throws: 429 when waiting may help. */
export function evict(cluster: Cluster, name: Name, request: DeleteRequest = {}): void {
  const pod = cluster.api.get(Pods, name);
  const budget = budgetCharged(pod, cluster.store);
  if (budget) checkBudget(budget);
  // A deletion that is going to be refused must cost the budget nothing.
  cluster.api.delete(Pods, name, { ...request, dryRun: true });
  if (request.dryRun) return;
  if (budget) charge(budget, pod, cluster);
  markDisrupted(pod, BY_EVICTION, "Eviction API: evicting", cluster);
  cluster.api.delete(Pods, name, { ...request, preconditions: undefined });
}

/** Says on a pod why it is about to be deleted. A Job's failure policy reads this. */
export function markDisrupted(pod: Pod, reason: string, message: string, { api, clock }: Cluster): Pod {
  if (isDeleting(pod)) return pod;
  const observedGeneration = reason === BY_EVICTION ? undefined : pod.metadata.generation;
  const condition = { type: "DisruptionTarget", observedGeneration, status: "True", reason, message };
  const conditions = withCondition(pod.status.conditions, condition, clock.timestamp());
  return api.write(Pods, { ...pod, status: { ...pod.status, conditions } });
}

/** The budget that evicting a pod would draw on. A pod that serves nothing is mostly free to go. */
function budgetCharged(pod: Pod, store: Store): PodDisruptionBudget | undefined {
  if (!isActive(pod) || pod.status.phase === "Pending") return undefined;
  const [budget, another] = budgetsSelecting(store, pod);
  if (another) throw new ApiError(500, "", AMBIGUOUS);
  if (!budget || isReady(pod)) return budget;
  const { currentHealthy, desiredHealthy } = budget.status;
  const isMet = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  return isMet || budget.spec.unhealthyPodEvictionPolicy === "AlwaysAllow" ? undefined : budget;
}

function checkBudget({ metadata: { name, generation = 0 }, status }: PodDisruptionBudget): void {
  const refusal = (why: string, retryAfterSeconds?: number): ApiError => {
    const causes = [{ reason: "DisruptionBudget", message: `The disruption budget ${name} ${why}` }];
    return new ApiError(429, "TooManyRequests", VIOLATION, { causes, retryAfterSeconds });
  };
  if ((status.observedGeneration ?? 0) < generation) throw refusal("is still being processed by the server.", 10);
  if (status.disruptionsAllowed > 0) return;
  throw refusal(`needs ${status.desiredHealthy} healthy pods and has ${status.currentHealthy} currently`);
}

function charge(budget: PodDisruptionBudget, pod: Pod, { api, clock }: Cluster): void {
  const now = clock.timestamp();
  const disruptionsAllowed = budget.status.disruptionsAllowed - 1;
  const status = {
    ...budget.status,
    disruptionsAllowed,
    disruptedPods: { ...budget.status.disruptedPods, [pod.metadata.name]: now },
    conditions: budgetConditions(budget, disruptionsAllowed, now),
  };
  api.write(PodDisruptionBudgets, { ...budget, status });
}

/** A budget's conditions when it allows this many disruptions, or when a `failure` kept that from being worked out. */
export function budgetConditions(
  { metadata, status }: PodDisruptionBudget,
  allowed: number,
  now: string,
  failure?: string,
): readonly Condition[] {
  const condition = {
    type: "DisruptionAllowed",
    status: allowed > 0 ? "True" : "False",
    observedGeneration: failure ? status.observedGeneration : metadata.generation,
    lastTransitionTime: now,
    reason: failure ? "SyncFailed" : allowed > 0 ? "SufficientPods" : "InsufficientPods",
    message: failure ?? "",
  };
  return withCondition(status.conditions, condition, now);
}
