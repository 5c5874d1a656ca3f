import type { Pod } from "../api/generated/types.ts";
import { type Diagnosis, summaryOf } from "./diagnosis.ts";
import type { Judgement } from "./judgement.ts";
import { ineligibility, searchForVictims } from "./preemption.ts";
import type { Failure } from "./rule.ts";
import { priorityOf } from "./state/resident.ts";

export interface Preemption {
  readonly node: string;
  readonly victims: readonly Pod[];
  /** Pods of lower priority that were nominated for the node, and must look again. */
  readonly displaced: readonly Pod[];
}

/** What becomes of a pod that fits nowhere. */
export interface Setback {
  /** kube-scheduler's text. */
  readonly message: string;
  readonly preemption: Preemption | undefined;
  /** What the pod's `nominatedNodeName` is to be. */
  readonly nominatedNode: string | undefined;
  /** All that stands in its way, and so all that a change could cure. */
  readonly failures: readonly Failure[];
}

const NO_NODES: Failure = { texts: [], evictable: false };

/** Without a diagnosis, the judgement has refused the pod outright. */
export function setbackOf(judgement: Judgement, diagnosis: Diagnosis | undefined, pod: Pod, luck?: number): Setback {
  const { subject, profile, refusal } = judgement;
  const { table, nominees } = subject.fleet;
  const failures = [...(diagnosis?.tally.keys() ?? [])];
  const kept = { message: "", preemption: undefined, nominatedNode: pod.status.nominatedNodeName, failures };
  if (table.count === 0) return { ...kept, message: "no nodes available to schedule pods", failures: [NO_NODES] };

  const summary = diagnosis
    ? summaryOf(table.count, diagnosis.tally)
    : `0/${table.count} nodes are available: ${refusal}.`;
  const saying = (preemption?: string): string => {
    const notes = [profile.deallocates && "no new claims to deallocate", preemption && `preemption: ${preemption}`];
    return `${summary} ${notes.filter(Boolean).join(", ")}`.trimEnd();
  };
  // After a refusal, upstream's device plugin finds none of its state, and its error ends the attempt.
  if (!diagnosis && profile.deallocates) return { ...kept, message: `${summary} not found` };
  if (!profile.preempts) return { ...kept, message: saying() };
  const ineligible = ineligibility(subject, pod, diagnosis);
  if (ineligible) return { ...kept, message: saying(ineligible) };

  const found = searchForVictims(subject, diagnosis, luck);
  if (found instanceof Map) {
    failures.push(...[...found.keys()].filter(({ selectors }) => selectors));
    return { ...kept, nominatedNode: undefined, message: saying(summaryOf(table.count, found)) };
  }
  const node = table.at(found.row).metadata.name;
  const victims = found.victims.map((victim) => victim.pod);
  const displaced = [...nominees.at(found.row)]
    .map((each) => each.pod)
    .filter((each) => priorityOf(each) < priorityOf(pod));
  return { message: summary, preemption: { node, victims, displaced }, nominatedNode: node, failures };
}
