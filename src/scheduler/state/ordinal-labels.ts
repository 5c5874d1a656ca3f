// The pods of a StatefulSet or an indexed Job differ in a few labels. While no selector reads those, they are replicas.
import type { Pod } from "../../api/generated/types.ts";
import type { Labels } from "../../api/object.ts";
import { memoize } from "../../base/memoize.ts";

const ORDINAL_LABELS = [
  "statefulset.kubernetes.io/pod-name",
  "apps.kubernetes.io/pod-index",
  "batch.kubernetes.io/job-completion-index",
];

const mentions = memoize((branch: object) => {
  const text = JSON.stringify(branch);
  return ORDINAL_LABELS.some((key) => text.includes(key));
});

/** Whether a selector, or a rule that holds selectors, may read an ordinal label. */
export function readsOrdinals(branch: object | undefined): boolean {
  return branch !== undefined && mentions(branch);
}

/** A pod's labels, without the ordinal ones unless its own rules read them. */
export function sharedLabelsOf({ metadata: { labels }, spec }: Pod): Labels | undefined {
  if (!labels || !ORDINAL_LABELS.some((key) => key in labels)) return labels;
  if (readsOrdinals(spec.affinity) || readsOrdinals(spec.topologySpreadConstraints)) return labels;
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !ORDINAL_LABELS.includes(key)));
}
