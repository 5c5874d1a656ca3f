import type { DaemonSet, Node, Pod, PodSpec, Toleration } from "../../../api/generated/types.ts";
import { acceptsNode } from "../../../api/node-selector.ts";
import type { Draft, Labels } from "../../../api/object.ts";
import { barringTaints } from "../../../api/taints.ts";
import { LABELS, TAINTS } from "../../../api/well-known.ts";
import { memoize, memoizeWith } from "../../../base/memoize.ts";
import { TEMPLATE_GENERATION } from "../../../kinds/workloads/daemon-set.ts";
import { podFrom } from "../template.ts";

export const GENERATION_LABEL = "pod-template-generation";

export const templateGenerationOf = ({ metadata }: DaemonSet): string | undefined =>
  metadata.annotations?.[TEMPLATE_GENERATION];

const tolerating =
  (effect: "NoExecute" | "NoSchedule") =>
  (key: string): Toleration => ({ key, operator: "Exists", effect });

/** A template's spec, with the tolerations that let a daemon stay through a node's troubles. */
export const daemonSpec: (spec: PodSpec) => PodSpec = memoize((spec) => {
  const { notReady, unreachable, diskPressure, memoryPressure, pidPressure, unschedulable, networkUnavailable } =
    TAINTS;
  const added = [
    ...[notReady, unreachable].map(tolerating("NoExecute")),
    ...[diskPressure, memoryPressure, pidPressure, unschedulable].map(tolerating("NoSchedule")),
    ...(spec.hostNetwork ? [networkUnavailable] : []).map(tolerating("NoSchedule")),
  ];
  const isLike = (a: Toleration, b: Toleration): boolean =>
    a.key === b.key && a.effect === b.effect && a.operator === b.operator && !a.value === !b.value;
  const own = spec.tolerations?.map((given) => added.find((each) => isLike(each, given)) ?? given) ?? [];
  return { ...spec, tolerations: [...own, ...added.filter((each) => !own.includes(each))] };
});

/** A node that is `tolerated` keeps the pod that it has, and gets no new one. */
export type Standing = "wanted" | "tolerated" | "unwanted";

export function standingOf(templateSpec: PodSpec, node: Node): Standing {
  const spec = daemonSpec(templateSpec);
  if ((spec.nodeName && spec.nodeName !== node.metadata.name) || !acceptsNode(spec, node)) return "unwanted";
  const barring = barringTaints(node.spec.taints, spec.tolerations);
  if (barring.length === 0) return "wanted";
  return barring.some(({ effect }) => effect === "NoExecute") ? "unwanted" : "tolerated";
}

const revisedMetadata = memoizeWith(({ metadata }: Draft<Pod>, hash: string, generation: string | undefined) => {
  const labels: Labels = { ...metadata.labels, [LABELS.revisionHash]: hash };
  return { ...metadata, labels: generation === undefined ? labels : { ...labels, [GENERATION_LABEL]: generation } };
});

/** With a node, the pod's required node affinity gives way to one that names it. */
export function daemonPod(set: DaemonSet, nodeName?: string, hash?: string): Draft<Pod> {
  const draft = podFrom(set.spec.template, set);
  const metadata = hash === undefined ? draft.metadata : revisedMetadata(draft, hash, templateGenerationOf(set));
  const spec = daemonSpec(draft.spec);
  if (nodeName === undefined) return { metadata, spec };
  const term = { matchFields: [{ key: "metadata.name", operator: "In" as const, values: [nodeName] }] };
  const nodeAffinity = {
    ...spec.affinity?.nodeAffinity,
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] },
  };
  return { metadata, spec: { ...spec, affinity: { ...spec.affinity, nodeAffinity } } };
}

/** The node that a daemon pod is on, or is meant for. */
export function nodeNameOf({ spec }: Pod): string | undefined {
  if (spec.nodeName) return spec.nodeName;
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return terms
    ?.flatMap(({ matchFields = [] }) => matchFields)
    .find(({ key, operator }) => key === "metadata.name" && operator === "In")?.values?.[0];
}
