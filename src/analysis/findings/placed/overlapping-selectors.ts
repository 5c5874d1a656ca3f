import { Pods } from "../../../api/generated/resources.ts";
import { isActive } from "../../../api/pod-state.ts";
import { formatSelector, matches, selectorOf } from "../../../api/selector.ts";
import { listed } from "../../../base/wording.ts";
import { select } from "../../../store/select.ts";
import { markOf } from "../../fixes/labels.ts";
import type { Remedy } from "../../fixes/remedy.ts";
import { type Workload, workloadsAmong } from "../../plan/workloads.ts";
import { cited, label } from "../phrases.ts";
import type { Rule } from "../rule.ts";

const reaches = ({ selector }: Workload, { labels }: Workload): boolean => matches(selectorOf(selector), labels);

/** Narrows the selector of each workload that reaches another's pods, by a label of its own or else a new one. */
function narrowing(workloads: readonly Workload[]): Remedy {
  const parts = workloads
    .filter((each) => workloads.some((other) => other !== each && reaches(each, other)))
    .map((workload) => {
      const mark = markOf(
        workload.labels,
        workloads.map(({ labels }) => labels),
      );
      const [key, to] = mark ?? ["workload", workload.name];
      const inSelector = { set: ["spec", "selector", "matchLabels", key], to };
      const edits = mark
        ? [inSelector]
        : [inSelector, { set: [...workload.templatePath, "metadata", "labels", key], to }];
      return {
        object: workload.id,
        edits,
        saying: `${label(key, to)} to the selector${mark ? "" : " and template"} of ${workload.name}`,
      };
    });
  return { summary: `Add ${listed(parts.map(({ saying }) => saying))}`, risk: "adjustment", alterations: parts };
}

export const overlappingSelectors: Rule = {
  name: "overlapping-selectors",
  severity: "warning",
  description: "A workload's selector also matches another workload's pods.",
  ofWorkload(workload, scene) {
    const { store } = scene.cluster;
    const { id, namespace, selector, running, pending } = workload;
    const selected = selector ? select(store, Pods, namespace, selectorOf(selector)).filter(isActive) : [];
    if (!selector || selected.length <= running.length + pending.length) return undefined;
    const all = workloadsAmong(store, selected).filter((each) => each.selector);
    const others = all.filter((each) => each.id !== id);
    if (others.length === 0) return undefined;
    return {
      object: id,
      cause: all.map((each) => each.id).join(" "),
      account: () => ({
        path: ["spec", "selector"],
        headline: "its selector overlaps with another's",
        details: [
          `${formatSelector(selector)} also matches the pods of ${listed(others.map((each) => cited(scene, each.id)))}`,
          "each keeps its own pods, but autoscalers, budgets, kubectl logs and Services that use this selector get both",
        ],
        remedies: [narrowing(all)],
      }),
    };
  },
};
