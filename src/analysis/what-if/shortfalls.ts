import { ApiError } from "../../api/errors.ts";
import { Nodes, Pods } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { controllerOf, isDeleting } from "../../api/object.ts";
import { compareText, countOf, groupBy, sumOf } from "../../base/collections.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { explainPod, type NodeVerdict } from "../../scheduler/explain.ts";
import { nextPodOf } from "../explain/explain.ts";
import { type GroupSummary, groupNodes, summaryOf } from "../explain/groups.ts";
import { describeWait } from "../explain/waits.ts";
import type { ObjectId } from "../findings/finding.ts";
import { type Workload, workloadOf } from "../plan/workloads.ts";
import { belongsToNode, type Fate, isUp, type Rehearsal } from "./rehearsal.ts";

const TEXTS = {
  "no-owner": "it has no controller, so nothing makes it again",
  terminating: "a pod stays Terminating on the failed node, and is not replaced until it is gone",
  tolerated: "a pod tolerates the taint of an unreachable node for over an hour, so it is not evicted",
  "not-evicted": "Kubernetes evicts nothing while every node, or most of a small zone, is down",
  "not-ready": "a new pod does not turn ready within an hour",
} as const;

/** Why a workload lacks pods. */
export interface Why {
  readonly cause: "pending" | "refused" | keyof typeof TEXTS;
  readonly text: string;
  /** For pending pods: kube-scheduler's message, and the nodes by their causes. */
  readonly message?: string | undefined;
  readonly groups?: readonly GroupSummary[] | undefined;
}

/** A workload that has fewer pods up than it had at the start. */
export interface Shortfall {
  readonly id: ObjectId;
  /** Absent for a bare pod. */
  readonly workload: Workload | undefined;
  readonly before: number;
  readonly running: number;
  /** Its pods that went down. */
  readonly lost: readonly Fate[];
}

/** In order of id. Daemons do not count, because they are meant to go with their nodes. */
export function shortfallsOf(rehearsal: Rehearsal): Shortfall[] {
  const shortfalls: Shortfall[] = [];
  for (const [id, fates] of groupBy(rehearsal.fates(), ({ workload }) => workload)) {
    const missing = -sumOf(fates, (fate) => rehearsal.changeOf(fate));
    const lost = fates.filter((fate) => rehearsal.changeOf(fate) < 0);
    const sample = lost[0]?.first;
    if (missing <= 0 || !sample || belongsToNode(sample)) continue;
    const workload = controllerOf(sample) && workloadOf(rehearsal.cluster.store, sample);
    const running = countOf(workload?.running ?? [], (pod) => rehearsal.isUp(pod));
    // A Job that has run to its end lacks nothing.
    if (workload && workload.object !== sample && running >= workload.desired) continue;
    shortfalls.push({ id, workload, before: running + missing, running, lost });
  }
  return shortfalls.sort((a, b) => compareText(a.id, b.id));
}

export function whyShort({ cluster, failed }: Rehearsal, { workload, lost }: Shortfall): Why {
  const because = (cause: keyof typeof TEXTS): Why => ({ cause, text: TEXTS[cause] });
  if (!workload) return because("no-owner");
  const stranded = lost.flatMap(({ last }) => (last && failed.has(last.spec.nodeName ?? "") ? [last] : []));
  const kept = stranded.find((pod) => !isDeleting(pod));
  const taints = cluster.store.get(Nodes, { name: kept?.spec.nodeName ?? "" })?.spec.taints;
  if (kept) return because(taints?.some(({ effect }) => effect === "NoExecute") ? "tolerated" : "not-evicted");
  return (
    whyLacking(cluster, workload) ??
    because(stranded.length > 0 && workload.running.every(isUp) ? "terminating" : "not-ready")
  );
}

/** What stops a workload's next pod, if the scheduler or admission does. */
export function whyLacking(cluster: ControlPlane, { pending: [pending], object }: Workload): Why | undefined {
  if (pending) return whyNoNode(cluster, pending);
  const next = object.kind === Pods.kind ? undefined : nextPodOf(cluster, object);
  return next instanceof ApiError ? { cause: "refused", text: `a new pod is refused: ${next.message}` } : undefined;
}

/** Nodes that have failed or are cordoned stand last and together, whatever else they lack. */
export function whyNoNode(cluster: ControlPlane, pod: Pod): Why {
  const { nodes, message, hold } = explainPod(cluster, pod, cluster.options.schedulerConfig);
  const outOf = ({ node, feasible }: NodeVerdict): string =>
    feasible ? "" : !isNodeReady(node) ? "down" : node.spec.unschedulable ? "cordoned" : "";
  const byState = groupBy(nodes, outOf);
  const out = ["cordoned", "down"].flatMap((state) => {
    const names = byState.get(state)?.map(({ node }) => node.metadata.name) ?? [];
    return names.length > 0
      ? [{ count: names.length, nodes: names, causes: [{ text: `${names.length > 1 ? "are" : "is"} ${state}` }] }]
      : [];
  });
  const text = describeWait(cluster.store, pod, hold) ?? "a new pod fits no node";
  return { cause: "pending", text, message, groups: [...groupNodes(byState.get("") ?? []), ...out].map(summaryOf) };
}
