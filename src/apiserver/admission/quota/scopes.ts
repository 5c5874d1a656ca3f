import { PersistentVolumeClaims, Pods } from "../../../api/generated/resources.ts";
import type { Pod, PodAffinity, ResourceQuotaSpec } from "../../../api/generated/types.ts";
import type { KubeObject } from "../../../api/object.ts";
import { isOf } from "../../../api/resource.ts";
import { meets, type Requirement } from "../../../api/selector.ts";
import { memoize } from "../../../base/memoize.ts";

export const scopesOf = memoize(({ scopes = [], scopeSelector }: ResourceQuotaSpec): readonly Requirement[] => [
  ...scopes.map((key) => ({ key, operator: "Exists" })),
  ...(scopeSelector?.matchExpressions ?? []).map(({ scopeName, operator, values }) => ({
    key: scopeName,
    operator,
    values,
  })),
]);

/** A quota with scopes counts only the objects that meet them all. */
export function isInScope(object: KubeObject, quota: ResourceQuotaSpec): boolean {
  return scopesOf(quota).every((scope) => {
    if (isOf(Pods, object)) return podMeets(object, scope);
    if (!isOf(PersistentVolumeClaims, object) || scope.key !== "VolumeAttributesClass") return false;
    return meets(scope, object.spec.volumeAttributesClassName || undefined);
  });
}

function podMeets({ spec, status }: Pod, scope: Requirement): boolean {
  switch (scope.key) {
    case "Terminating":
      return spec.activeDeadlineSeconds !== undefined;
    case "NotTerminating":
      return spec.activeDeadlineSeconds === undefined;
    case "BestEffort":
      return status.qosClass === "BestEffort";
    case "NotBestEffort":
      return status.qosClass !== "BestEffort";
    case "PriorityClass":
      return meets(scope, spec.priorityClassName);
    case "CrossNamespacePodAffinity":
      return crossesNamespaces(spec.affinity?.podAffinity) || crossesNamespaces(spec.affinity?.podAntiAffinity);
    default:
      return false;
  }
}

function crossesNamespaces(rules: PodAffinity = {}): boolean {
  return [
    ...(rules.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(rules.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ podAffinityTerm }) => podAffinityTerm),
  ].some(({ namespaces, namespaceSelector }) => namespaces || namespaceSelector);
}
