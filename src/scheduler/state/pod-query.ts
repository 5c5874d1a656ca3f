import type { Affinity, Pod, PodAffinityTerm } from "../../api/generated/types.ts";
import { type Selector, selectorOf } from "../../api/selector.ts";
import { memoizeWith } from "../../base/memoize.ts";

/** Picks the pods that match `selector`, in the namespaces that are listed or that `namespaceSelector` picks. */
export interface PodQuery {
  readonly selector: Selector;
  readonly namespaces: readonly string[];
  readonly namespaceSelector?: Selector | undefined;
  /** Leaves out the pods that are being deleted. */
  readonly livingOnly?: boolean;
}

/** One term of a pod's affinity or anti-affinity. */
export interface Term {
  readonly kind: "requires" | "refuses" | "prefers";
  /** Of a preference; below zero for anti-affinity. */
  readonly weight: number;
  readonly source: PodAffinityTerm;
  readonly query: PodQuery;
  /** Equal for terms that mean the same. */
  readonly key: string;
}

const NO_TERMS: readonly Term[] = [];

const termsIn = memoizeWith(({ podAffinity, podAntiAffinity }: Affinity, namespace: string): readonly Term[] => {
  const term = (kind: Term["kind"], weight: number, source: PodAffinityTerm): Term => {
    const namespaceSelector = source.namespaceSelector && selectorOf(source.namespaceSelector);
    const namespaces = source.namespaces?.length || namespaceSelector ? (source.namespaces ?? []) : [namespace];
    const query = { selector: selectorOf(source.labelSelector), namespaces, namespaceSelector };
    return { kind, weight, source, query, key: JSON.stringify([kind, weight, source.topologyKey, query]) };
  };
  const termsOfSide = (side: typeof podAffinity, kind: Term["kind"], sign: number): Term[] => [
    ...(side?.requiredDuringSchedulingIgnoredDuringExecution ?? []).map((source) => term(kind, 0, source)),
    ...(side?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ weight, podAffinityTerm }) =>
      term("prefers", sign * weight, podAffinityTerm),
    ),
  ];
  return [...termsOfSide(podAffinity, "requires", 1), ...termsOfSide(podAntiAffinity, "refuses", -1)];
});

export function termsOf({ spec: { affinity }, metadata: { namespace = "" } }: Pod): readonly Term[] {
  return affinity ? termsIn(affinity, namespace) : NO_TERMS;
}
