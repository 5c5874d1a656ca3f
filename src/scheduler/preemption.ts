import { conditionOf } from "../api/conditions.ts";
import type { Pod } from "../api/generated/types.ts";
import { isDeleting } from "../api/object.ts";
import type { Diagnosis, Tally } from "./diagnosis.ts";
import type { Failure, Subject } from "./rule.ts";
import { priorityOf } from "./state/resident.ts";
import { addTo } from "./state/shelves.ts";
import { type Candidate, compareHarm, NO_VICTIMS } from "./victims.ts";

/** The reason in a victim's DisruptionTarget condition. */
export const PREEMPTED = "PreemptionByScheduler";

const NOT_HELPFUL: Failure = { texts: ["Preemption is not helpful for scheduling"], evictable: false };

/** Why a pod may not preempt now, in upstream's words. */
export function ineligibility({ fleet }: Subject, pod: Pod, diagnosis: Diagnosis | undefined): string | undefined {
  if (pod.spec.preemptionPolicy === "Never") return "not eligible due to preemptionPolicy=Never.";
  const row = fleet.table.rowOf(pod.status.nominatedNodeName ?? "");
  if (row === undefined || !diagnosis?.isEvictable(row)) return undefined;
  const isVictim = ({ pod: other }: { pod: Pod }): boolean =>
    isDeleting(other) &&
    priorityOf(other) < priorityOf(pod) &&
    conditionOf(other.status.conditions, "DisruptionTarget")?.reason === PREEMPTED;
  return fleet.residentsOf(row).some(isVictim)
    ? "not eligible due to a terminating pod on the nominated node."
    : undefined;
}

/**
 * The node where preemption does the least harm, or else why it works on none. With `luck`, the search starts at
 * a random node and ends once it has the profile's number of candidates, as upstream's does.
 */
export function searchForVictims(subject: Subject, diagnosis: Diagnosis | undefined, luck?: number): Candidate | Tally {
  const { pod, fleet, args } = subject;
  const evictable = diagnosis?.evictable ?? 0;
  const tally: Tally = new Map();
  addTo(tally, NOT_HELPFUL, fleet.table.count - evictable);
  if (!diagnosis || evictable === 0 || [...fleet.priorities.keys()].every((each) => each >= priorityOf(pod))) {
    addTo(tally, NO_VICTIMS, evictable);
    return tally;
  }
  const { rows } = diagnosis;
  const share = Math.floor((evictable * args.minCandidateNodesPercentage) / 100);
  let wanted = luck === undefined ? rows.length : Math.max(share, args.minCandidateNodesAbsolute);
  const start = luck ?? 0;
  let best: Candidate | undefined;
  for (let at = 0; at < rows.length && (wanted > 0 || best?.violations !== 0); at++) {
    const row = rows[(start + at) % rows.length] ?? 0;
    if (!diagnosis.isEvictable(row)) continue;
    const dryRun = diagnosis.dryRun(row);
    if ("victims" in dryRun) {
      wanted--;
      if (!best || compareHarm(dryRun, best) < 0) best = dryRun;
    } else addTo(tally, dryRun, 1);
  }
  return best ?? tally;
}
