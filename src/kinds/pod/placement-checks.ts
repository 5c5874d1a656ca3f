// The rules that say where a pod may run: affinity, spread and tolerations.
import type * as T from "../../api/generated/types.ts";
import { checkDnsLabel, checkLabelKey, checkLabelValue } from "../../api/names.ts";
import { labelValue } from "../../api/selector.ts";
import { TAINT_EFFECTS } from "../cluster/node.ts";
import { type Check, checkedOnce, type Field } from "../field.ts";
import { checkLabelSelector, checkNodeSelector, checkNodeSelectorTerm } from "../selectors.ts";

type KeyedRule = Pick<T.PodAffinityTerm, "labelSelector" | "matchLabelKeys" | "mismatchLabelKeys">;

const checkWeight = (weight: Field<number>): void => weight.between(1, 100, "must be in the range 1-100");

/** By now a pod's selector has gained one requirement for each key. Any other that names the key is the user's. */
function checkLabelKeys(rule: Field<KeyedRule>): void {
  const { labelSelector, matchLabelKeys, mismatchLabelKeys } = rule.value;
  for (const list of [rule.at("matchLabelKeys"), rule.at("mismatchLabelKeys")]) {
    if (labelSelector) list.each((key) => key.is(checkLabelKey));
    else list.absent("must not be specified when labelSelector is not set");
  }
  if (!matchLabelKeys) return;
  const seen = new Set<string>();
  for (const { key } of labelSelector?.matchExpressions ?? []) {
    const isRepeated = seen.has(key) || labelValue(labelSelector?.matchLabels, key) !== undefined;
    const at = matchLabelKeys.lastIndexOf(key);
    if (at >= 0 && isRepeated) rule.child(at, key).invalid("exists in both matchLabelKeys and labelSelector");
    seen.add(key);
  }
  rule.at("matchLabelKeys").each((key) => {
    if (mismatchLabelKeys?.includes(key.value)) key.invalid("exists in both matchLabelKeys and mismatchLabelKeys");
  });
}

function checkPodTerm(term: Field<T.PodAffinityTerm>): void {
  term.at("labelSelector").ifSet(checkLabelSelector);
  term.at("namespaceSelector").ifSet(checkLabelSelector);
  for (const name of term.value.namespaces ?? []) term.child("namespace", name).is(checkDnsLabel);
  checkLabelKeys(term);
  term.at("topologyKey").required("can not be empty");
  term.at("topologyKey").is(checkLabelKey);
}

function checkPodTerms(terms: Field<T.PodAffinity>): void {
  terms.at("requiredDuringSchedulingIgnoredDuringExecution").each(checkPodTerm);
  terms.at("preferredDuringSchedulingIgnoredDuringExecution").each((weighted) => {
    checkWeight(weighted.at("weight"));
    checkPodTerm(weighted.at("podAffinityTerm"));
  });
}

export const checkAffinity: Check<T.Affinity> = checkedOnce((affinity) => {
  const ofNodes = affinity.at("nodeAffinity");
  ofNodes.at("requiredDuringSchedulingIgnoredDuringExecution").ifSet(checkNodeSelector);
  ofNodes.at("preferredDuringSchedulingIgnoredDuringExecution").each((weighted) => {
    checkWeight(weighted.at("weight"));
    checkNodeSelectorTerm(weighted.at("preference"), false);
  });
  affinity.at("podAffinity").ifSet(checkPodTerms);
  affinity.at("podAntiAffinity").ifSet(checkPodTerms);
});

export function checkSpread(constraints: Field<readonly T.TopologySpreadConstraint[]>): void {
  const pairOf = (each: T.TopologySpreadConstraint): string => `{${each.topologyKey}, ${each.whenUnsatisfiable}}`;
  const lastAt = new Map(constraints.value.map((each, at) => [pairOf(each), at]));
  constraints.each((constraint, at) => {
    const { whenUnsatisfiable, minDomains } = constraint.value;
    constraint.at("maxSkew").atLeast(1, "must be greater than zero");
    constraint.at("topologyKey").required("can not be empty");
    constraint.at("whenUnsatisfiable").oneOf(["DoNotSchedule", "ScheduleAnyway"]);
    const pair = constraint.child("{topologyKey, whenUnsatisfiable}", pairOf(constraint.value));
    if (lastAt.get(pair.value) !== at) pair.duplicate();
    constraint.at("minDomains").atLeast(1, "must be greater than zero");
    if (minDomains !== undefined && whenUnsatisfiable !== "DoNotSchedule") {
      constraint
        .at("minDomains")
        .invalid(`can only use minDomains if whenUnsatisfiable=DoNotSchedule, not ${whenUnsatisfiable}`);
    }
    for (const key of ["nodeAffinityPolicy", "nodeTaintsPolicy"] as const)
      constraint.at(key).oneOf(["Honor", "Ignore"]);
    checkLabelKeys(constraint);
    constraint.at("labelSelector").ifSet(checkLabelSelector);
  });
}

export const checkTolerations: Check<readonly T.Toleration[]> = checkedOnce((tolerations) => {
  tolerations.each((toleration) => {
    const { key, value = "", effect, tolerationSeconds } = toleration.value;
    const operator = toleration.at("operator").or("");
    toleration.at("key").is(checkLabelKey);
    if (!key && operator.value !== "Exists") {
      operator.invalid('operator must be Exists when `key` is empty, which means "match all values and all keys"');
    }
    if (tolerationSeconds !== undefined && effect !== "NoExecute") {
      toleration.at("effect").invalid("effect must be 'NoExecute' when `tolerationSeconds` is set", effect ?? "");
    }
    const faults = checkLabelValue(value);
    if (operator.value === "Exists") {
      if (value) operator.invalid("value must be empty when `operator` is 'Exists'", value);
    } else if (operator.value && operator.value !== "Equal") operator.oneOf(["Equal", "Exists"]);
    else if (faults.length > 0) operator.invalid(faults.join(";"), value);
    toleration.at("effect").oneOf(TAINT_EFFECTS);
  });
});
