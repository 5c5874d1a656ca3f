import { Pods } from "../../../api/generated/resources.ts";
import type { LabelSelector } from "../../../api/generated/types.ts";
import { formatSelector, matches, selectorOf } from "../../../api/selector.ts";
import type { JsonPath } from "../../../base/json.ts";
import { select } from "../../../store/select.ts";
import type { Store } from "../../../store/store.ts";
import { selectorSlips, topologySlips } from "../../fixes/placement/neighbours.ts";
import { someNodeHas, termSlips } from "../../fixes/placement/node-labels.ts";
import { PREFERRED, REQUIRED, termsOf } from "../../fixes/placement/terms.ts";
import { type Remedy, remedy } from "../../fixes/remedy.ts";
import type { Scene } from "../../plan/scene.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import { labelList } from "../phrases.ts";
import type { Rule } from "../rule.ts";

/** A rule that does nothing, and why. */
interface Idle {
  readonly rule: string;
  readonly path: JsonPath;
  readonly why: string;
  readonly remedies: readonly Remedy[];
}

/** A spread is meant to count its own pods. Anti-affinity may name pods that are not here, so it takes a sign of a slip. */
function idleSelector(
  store: Store,
  workload: Workload,
  rule: string,
  selector: LabelSelector | undefined,
  at: JsonPath,
  need: "own pods" | "required" | "preferred",
): Idle[] {
  const { id, labels, namespace } = workload;
  if (matches(selectorOf(selector), labels) || select(store, Pods, namespace, selectorOf(selector)).length > 0)
    return [];
  const path = [...at, "labelSelector"];
  const slips = selectorSlips(workload, selector, path, labels);
  const matchesObject = matches(selectorOf(selector), workload.object.metadata.labels);
  if (slips.length === 0 && selector && need !== "own pods" && !(need === "required" && matchesObject)) return [];
  const matchLabels = workload.selector?.matchLabels ?? labels;
  const own = remedy(
    selector ? "adjustment" : "correction",
    `Let it count the pods with ${labelList(matchLabels)}`,
    id,
    { set: path, to: { matchLabels } },
  );
  const why = selector
    ? `its labelSelector ${formatSelector(selector)} matches no pod; these pods have ${labelList(labels)}`
    : "it has no labelSelector, and so counts no pod";
  return [{ rule, path, why, remedies: slips.length > 0 ? slips : [own] }];
}

/** `isPromise`: the author counts on the rule, so that a key which no node has matters even if none is like it. */
function idleTopology(
  store: Store,
  workload: Workload,
  rule: string,
  key: string,
  at: JsonPath,
  isPromise: boolean,
): Idle[] {
  const remedies = topologySlips(store, workload, key, at);
  if (someNodeHas(store, key) || (remedies.length === 0 && !isPromise)) return [];
  return [{ rule, path: [...at, "topologyKey"], why: `no node has the label ${key}, its topologyKey`, remedies }];
}

function idleNodeTerms(store: Store, workload: Workload): Idle[] {
  const affinity = workload.spec.affinity?.nodeAffinity;
  const at = (...path: JsonPath): JsonPath => inSpec(workload, "affinity", "nodeAffinity", ...path);
  const required = workload.running.length === 0 ? [] : (affinity?.[REQUIRED]?.nodeSelectorTerms ?? []);
  const terms = [
    ...(affinity?.[PREFERRED] ?? []).map(({ preference: term }, position) => ({
      term,
      path: at(PREFERRED, position, "preference"),
    })),
    // Of several required terms, some are often there for other clusters.
    ...(required.length === 1 ? required : []).map((term) => ({ term, path: at(REQUIRED, "nodeSelectorTerms", 0) })),
  ];
  return terms.flatMap(({ term, path }) => {
    const remedies = termSlips(store, workload, term, path).filter(({ risk }) => risk === "correction");
    return remedies.length > 0
      ? [
          {
            rule: "node affinity term",
            path,
            why: "it names a label that no node has, though nodes have one much like it",
            remedies,
          },
        ]
      : [];
  });
}

function idleRulesOf(workload: Workload, { cluster: { store }, setting }: Scene): Idle[] {
  const spreads = workload.spec.topologySpreadConstraints ?? [];
  return [
    ...spreads.flatMap(({ labelSelector, topologyKey, whenUnsatisfiable }, position) => {
      const [rule, at] = ["topology spread constraint", inSpec(workload, "topologySpreadConstraints", position)];
      const topology =
        whenUnsatisfiable === "ScheduleAnyway" ? idleTopology(store, workload, rule, topologyKey, at, false) : [];
      return [...idleSelector(store, workload, rule, labelSelector, at, "own pods"), ...topology];
    }),
    ...termsOf(workload, "podAntiAffinity").flatMap(({ term, path, isRequired }) => [
      ...(term.namespaces || term.namespaceSelector
        ? []
        : idleSelector(
            store,
            workload,
            "podAntiAffinity term",
            term.labelSelector,
            path,
            isRequired ? "required" : "preferred",
          )),
      ...idleTopology(
        store,
        workload,
        "podAntiAffinity term",
        term.topologyKey,
        path,
        isRequired && !setting.nodesAreAssumed,
      ),
    ]),
    ...(setting.nodesAreAssumed ? [] : idleNodeTerms(store, workload)),
  ];
}

export const ineffectiveRule: Rule = {
  name: "ineffective-rule",
  severity: "warning",
  description: "A placement rule does nothing, because its selector or its key matches nothing.",
  ofWorkload(workload, scene) {
    if (!workload.spec.affinity && !workload.spec.topologySpreadConstraints) return undefined;
    return idleRulesOf(workload, scene).map(({ rule, path, why, remedies }) => ({
      object: workload.id,
      topic: path.join("."),
      account: () => ({ path, headline: `a ${rule} has no effect`, details: [why], remedies }),
    }));
  },
};
