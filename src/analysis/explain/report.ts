// Explanations as plain JSON.
import { keyOf } from "../../api/object.ts";
import type { Hold } from "../../scheduler/explain.ts";
import type { Reason } from "../../scheduler/reasons.ts";
import type { Fix } from "../findings/finding.ts";
import type { Judgement } from "./explain.ts";
import { describeReasons } from "./wording.ts";

export interface NodeReport {
  readonly name: string;
  readonly feasible: boolean;
  /** Each with its rule's own fields, and a `text` that follows the node's name. */
  readonly reasons: readonly (Reason & { readonly text: string })[];
  /** Weighted, by upstream's plugin name. */
  readonly scores: Readonly<Record<string, number>>;
}

export interface PodReport {
  readonly namespace: string;
  readonly name: string;
  readonly workload: string;
  /** The pod is the one that the workload would make, and bears the workload's name. */
  readonly imagined?: true | undefined;
  /** Where a placed pod is. */
  readonly node?: string | undefined;
  /** kube-scheduler's text; absent when a node fits. */
  readonly message?: string | undefined;
  readonly preemption?: { readonly node: string; readonly victims: readonly string[] } | undefined;
  readonly hold?: Hold | undefined;
  readonly groups: readonly { readonly count: number; readonly text: string; readonly nodes: readonly string[] }[];
  readonly fixes?: readonly Fix[] | undefined;
  readonly nodes: readonly NodeReport[];
}

/** One report for each of a judgement's pods. */
export function reportsOf(
  { workload, pods, isImagined, explanation, groups }: Judgement,
  fixes?: readonly Fix[],
): PodReport[] {
  const { message, preemption, hold } = explanation;
  const shared = {
    message,
    preemption: preemption && {
      node: preemption.node,
      victims: preemption.victims.map(({ metadata }) => keyOf(metadata)),
    },
    hold,
    groups: groups.map(({ count, text, nodes }) => ({ count, text, nodes })),
    fixes,
    nodes: explanation.nodes.map(({ node, feasible, reasons, scores }) => ({
      name: node.metadata.name,
      feasible,
      reasons: reasons.map(worded),
      scores,
    })),
  };
  return pods.map(({ metadata: { namespace = "", name }, spec }) => ({
    namespace,
    name,
    workload,
    imagined: isImagined || undefined,
    node: spec.nodeName,
    ...shared,
  }));
}

function worded(reason: Reason): Reason & { text: string } {
  const text = describeReasons([reason]);
  if (!("blocker" in reason)) return { ...reason, text };
  // Any object's metadata passes for a name, annotations and all.
  const { namespace, name } = reason.blocker;
  return { ...reason, blocker: { namespace, name }, text };
}
