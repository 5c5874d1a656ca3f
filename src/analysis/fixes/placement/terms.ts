import { Namespaces, Pods } from "../../../api/generated/resources.ts";
import type { LabelSelector, Pod, PodAffinityTerm } from "../../../api/generated/types.ts";
import { isActive } from "../../../api/pod-state.ts";
import { selectorOf } from "../../../api/selector.ts";
import { type JsonPath, valueAt } from "../../../base/json.ts";
import { select } from "../../../store/select.ts";
import type { Store } from "../../../store/store.ts";
import type { Scene } from "../../plan/scene.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import { type Remedy, remedy } from "../remedy.ts";

export const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
export const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

type PodRule = "podAffinity" | "podAntiAffinity";

export interface PlacedTerm {
  readonly term: PodAffinityTerm;
  readonly path: JsonPath;
  readonly isRequired: boolean;
}

/** A workload's terms of one kind, the required ones first. */
export function termsOf(workload: Workload, rule: PodRule): PlacedTerm[] {
  const rules = workload.spec.affinity?.[rule];
  const at = (...path: JsonPath): JsonPath => inSpec(workload, "affinity", rule, ...path);
  return [
    ...(rules?.[REQUIRED]?.map((term, position) => ({ term, path: at(REQUIRED, position), isRequired: true })) ?? []),
    ...(rules?.[PREFERRED]?.map(({ podAffinityTerm: term }, position) => ({
      term,
      path: at(PREFERRED, position, "podAffinityTerm"),
      isRequired: false,
    })) ?? []),
  ];
}

/** The pods of any namespace that a selector picks. */
export function podsMatching(store: Store, selector: LabelSelector | undefined): Pod[] {
  return store
    .list(Namespaces)
    .flatMap(({ metadata }) => select(store, Pods, metadata.name, selectorOf(selector)))
    .filter(isActive);
}

/** Turns required terms, given by their positions, into preferred ones. */
export function toPreference(
  scene: Scene,
  workload: Workload,
  rule: PodRule | "nodeAffinity",
  positions: readonly number[],
): Remedy {
  const isOfNodes = rule === "nodeAffinity";
  const required = inSpec(workload, "affinity", rule, REQUIRED, ...(isOfNodes ? ["nodeSelectorTerms"] : []));
  const preferences = positions.map((at) => ({
    append: inSpec(workload, "affinity", rule, PREFERRED),
    item: {
      weight: 100,
      [isOfNodes ? "preference" : "podAffinityTerm"]: valueAt(scene.manifestOf(workload.id), [...required, at]),
    },
  }));
  const removals = positions.toReversed().map((at) => ({ remove: [...required, at] }));
  return remedy(
    "concession",
    `Make the ${rule} of ${workload.name} preferred instead of required`,
    workload.id,
    ...preferences,
    ...removals,
  );
}
