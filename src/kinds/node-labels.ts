// Labels that nodes once had. A rule that names one is accepted with a warning.
import type { NodeSelectorTerm } from "../api/generated/types.ts";
import type { Labels } from "../api/object.ts";
import { LABELS } from "../api/well-known.ts";

const successor = (label: string, since?: string): string =>
  `${since ? `deprecated since ${since}; ` : ""}use "${label}" instead`;

const ADVICE = new Map([
  ["beta.kubernetes.io/arch", successor(LABELS.arch, "v1.14")],
  ["beta.kubernetes.io/os", successor(LABELS.os, "v1.14")],
  ["failure-domain.beta.kubernetes.io/region", successor(LABELS.region, "v1.17")],
  ["failure-domain.beta.kubernetes.io/zone", successor(LABELS.zone, "v1.17")],
  ["beta.kubernetes.io/instance-type", successor(LABELS.instanceType, "v1.17")],
  ["node-role.kubernetes.io/master", successor(LABELS.controlPlane)],
]);

export function oldLabelWarnings(key: string, path: string, lead = ""): string[] {
  return ADVICE.has(key) ? [`${path}: ${lead}${ADVICE.get(key)}`] : [];
}

export function nodeSelectorWarnings(selector: Labels | undefined, path: string): string[] {
  return Object.keys(selector ?? {}).flatMap((key) => oldLabelWarnings(key, `${path}[${key}]`));
}

export function termWarnings({ matchExpressions = [] }: NodeSelectorTerm, path: string): string[] {
  return matchExpressions.flatMap(({ key }, at) =>
    oldLabelWarnings(key, `${path}.matchExpressions[${at}].key`, `${key} is `),
  );
}
