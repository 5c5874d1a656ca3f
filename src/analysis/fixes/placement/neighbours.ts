// Remedies for the rules that go by other pods: affinity, anti-affinity and spread.
import { Deployments, Pods } from "../../../api/generated/resources.ts";
import type { LabelSelector, TopologySpreadConstraint } from "../../../api/generated/types.ts";
import { acceptsNode } from "../../../api/node-selector.ts";
import type { Labels } from "../../../api/object.ts";
import { labelValue, matches, selectorOf } from "../../../api/selector.ts";
import { LABELS } from "../../../api/well-known.ts";
import { distinct } from "../../../base/collections.ts";
import type { JsonPath } from "../../../base/json.ts";
import type { NodeVerdict } from "../../../scheduler/explain.ts";
import type { ReasonOf } from "../../../scheduler/reasons.ts";
import type { Store } from "../../../store/store.ts";
import { topologyName } from "../../explain/wording.ts";
import { label } from "../../findings/phrases.ts";
import { inSpec, type Workload, workloadOf, workloadsOf } from "../../plan/workloads.ts";
import { describeSelectorEdits, differencesBetween, selectorEdits } from "../labels.ts";
import { nearMisses } from "../near-miss.ts";
import { eachOf, type Remedy, remedy } from "../remedy.ts";
import { keysMeantBy } from "./node-labels.ts";
import type { Cure, Stuck } from "./stuck.ts";
import { podsMatching, REQUIRED, termsOf, toPreference } from "./terms.ts";

export function topologySlips(store: Store, { id }: Workload, key: string, path: JsonPath): Remedy[] {
  return eachOf(keysMeantBy(store, key), (to) =>
    remedy("correction", `Use the topologyKey ${to} instead of ${key}`, id, { set: [...path, "topologyKey"], to }),
  );
}

/** Mends a label selector, at a path, that misses these labels only by slips. */
export function selectorSlips(
  { id }: Workload,
  selector: LabelSelector | undefined,
  path: JsonPath,
  labels: Labels,
): Remedy[] {
  const differences = differencesBetween(selector?.matchLabels ?? {}, labels);
  if (differences.length > 0 && differences.every(({ isSlip }) => isSlip)) {
    return [
      remedy(
        "correction",
        `Match pods with ${describeSelectorEdits(differences)}`,
        id,
        ...selectorEdits([...path, "matchLabels"], differences),
      ),
    ];
  }
  return (selector?.matchExpressions ?? []).flatMap(({ key, operator, values = [] }, at) => {
    const to = labelValue(labels, key);
    const position = to === undefined || operator !== "In" ? -1 : values.indexOf(nearMisses(to, values)[0] ?? "\0");
    const summary = `Match pods with ${label(key, to ?? "")} instead of ${label(key, values[position] ?? "")}`;
    return position < 0
      ? []
      : [remedy("correction", summary, id, { set: [...path, "matchExpressions", at, "values", position], to })];
  });
}

/** The namespaces of the pods that an affinity term would match, if it looked there. */
export function namespacesOutOfSight({ scene, workload }: Stuck, { term }: ReasonOf<"pod-affinity">): string[] {
  const seen = term.namespaces ?? [workload.namespace];
  const holding = distinct(
    podsMatching(scene.cluster.store, term.labelSelector).map(({ metadata }) => metadata.namespace ?? ""),
  );
  return term.namespaceSelector || holding.some((name) => seen.includes(name)) ? [] : holding.sort();
}

export const forPodAffinity: Cure<"pod-affinity"> = (reason, stuck) => {
  const { scene, workload } = stuck;
  const { store } = scene.cluster;
  const { at, term, domain } = reason;
  const path = inSpec(workload, "affinity", "podAffinity", REQUIRED, at);
  const matchesNone = domain !== undefined && podsMatching(store, term.labelSelector).length === 0;
  const others = matchesNone ? workloadsOf(store, workload.namespace) : [];
  return [
    ...topologySlips(store, workload, term.topologyKey, path),
    ...others.flatMap(({ labels }) => selectorSlips(workload, term.labelSelector, [...path, "labelSelector"], labels)),
    ...eachOf(namespacesOutOfSight(stuck, reason), (name) =>
      remedy("correction", `Let the podAffinity look in the namespace ${name}`, workload.id, {
        append: [...path, "namespaces"],
        item: name,
      }),
    ),
    toPreference(scene, workload, "podAffinity", [at]),
  ];
};

/** Lets a term or a constraint, at a path, count only the pods of one revision. */
export function perRevision({ id, kind }: Workload, rule: string, paths: readonly JsonPath[]): Remedy[] {
  const summary = `Add matchLabelKeys: [${LABELS.podTemplateHash}] to the ${rule}, so that old pods do not count`;
  const edits = paths.map((path) => ({ append: [...path, "matchLabelKeys"], item: LABELS.podTemplateHash }));
  return kind === Deployments.kind ? [remedy("adjustment", summary, id, ...edits)] : [];
}

export const forAntiAffinity: Cure<"pod-anti-affinity"> = ({ at, term, blocker }, { scene, workload }) => {
  const path = inSpec(workload, "affinity", "podAntiAffinity", REQUIRED, at);
  const blocking = scene.cluster.store.get(Pods, blocker)?.metadata.labels ?? {};
  const [own] = differencesBetween(workload.labels, blocking);
  const narrower = own &&
    matches(selectorOf(term.labelSelector), workload.labels) && [
      remedy("adjustment", `Keep away only from pods with ${label(own.key, own.wanted)}`, workload.id, {
        set: [...path, "labelSelector", "matchLabels", own.key],
        to: own.wanted,
      }),
    ];
  const finer = term.topologyKey !== LABELS.hostname && [
    remedy("concession", `Keep pods apart by node instead of by ${topologyName(term.topologyKey)}`, workload.id, {
      set: [...path, "topologyKey"],
      to: LABELS.hostname,
    }),
  ];
  return [
    ...(workload.isRollingOut ? perRevision(workload, "podAntiAffinity", [path]) : []),
    ...(narrower || []),
    ...(finer || []),
    toPreference(scene, workload, "podAntiAffinity", [at]),
  ];
};

export const forExistingAntiAffinity: Cure<"existing-anti-affinity"> = ({ blocker }, { scene, workload, pod }) => {
  const { store } = scene.cluster;
  const blocking = store.get(Pods, blocker);
  const owner = blocking && workloadOf(store, blocking);
  if (!owner || owner.id === workload.id) return [];
  const positions = termsOf(owner, "podAntiAffinity").flatMap(({ term, isRequired }, at) =>
    isRequired && matches(selectorOf(term.labelSelector), pod.metadata.labels) ? [at] : [],
  );
  return [toPreference(scene, owner, "podAntiAffinity", positions)];
};

/** What holds a spread's minimum down: too few domains, or domains that count although the pod cannot go there. */
export function dragOnSpread(
  { pod, verdicts }: Stuck,
  { at, constraint }: ReasonOf<"spread">,
): { domains: number; barred: NodeVerdict[] } {
  const domainOf = ({ node }: NodeVerdict): string | undefined =>
    labelValue(node.metadata.labels, constraint.topologyKey);
  const counting = verdicts.filter(
    (each) =>
      domainOf(each) !== undefined && (constraint.nodeAffinityPolicy === "Ignore" || acceptsNode(pod.spec, each.node)),
  );
  const isTainted = ({ reasons }: NodeVerdict): boolean =>
    reasons.some(({ rule }) => rule === "taint" || rule === "cordon");
  const eligible = counting.filter((each) => constraint.nodeTaintsPolicy !== "Honor" || !isTainted(each));
  const barred = eligible.filter(({ reasons }) => !reasons.some((each) => each.rule === "spread" && each.at === at));
  return { domains: new Set(eligible.map(domainOf)).size, barred };
}

function softening(workload: Workload, at: number, { topologyKey }: TopologySpreadConstraint): Remedy {
  const field = (name: string): JsonPath => inSpec(workload, "topologySpreadConstraints", at, name);
  const summary = `Spread by ${topologyName(topologyKey)} with whenUnsatisfiable: ScheduleAnyway`;
  return remedy(
    "concession",
    summary,
    workload.id,
    { set: field("whenUnsatisfiable"), to: "ScheduleAnyway" },
    { remove: field("minDomains") },
  );
}

export const forSpread: Cure<"spread"> = (reason, stuck) => {
  const { workload } = stuck;
  const { at, constraint } = reason;
  const { domains, barred } = dragOnSpread(stuck, reason);
  const rules = barred.flatMap(({ reasons }) => reasons.map(({ rule }) => rule));
  const setting = (name: string, to: unknown): Remedy =>
    remedy("adjustment", `Set ${name}: ${to} on the spread by ${topologyName(constraint.topologyKey)}`, workload.id, {
      set: inSpec(workload, "topologySpreadConstraints", at, name),
      to,
    });
  return [
    ...(domains < (constraint.minDomains ?? 0) ? [setting("minDomains", domains)] : []),
    ...(rules.includes("taint") || rules.includes("cordon") ? [setting("nodeTaintsPolicy", "Honor")] : []),
    ...(rules.includes("node-selector") || rules.includes("node-affinity")
      ? [setting("nodeAffinityPolicy", "Honor")]
      : []),
    softening(workload, at, constraint),
  ];
};

export const forSpreadLabel: Cure<"spread-label"> = ({ at, constraint }, { scene, workload }) => [
  ...topologySlips(
    scene.cluster.store,
    workload,
    constraint.topologyKey,
    inSpec(workload, "topologySpreadConstraints", at),
  ),
  softening(workload, at, constraint),
];
