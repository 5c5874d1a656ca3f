// What a DaemonSet makes of one node, from that node's standing and pods alone.
import type { Pod } from "../../../api/generated/types.ts";
import { isDeleting } from "../../../api/object.ts";
import { isFinished, isReady } from "../../../api/pod-state.ts";
import { byAge, byName } from "../roster.ts";
import type { Standing } from "./placement.ts";

export interface Criteria {
  /** Whether an update starts the new pod before it stops the old. */
  readonly surges: boolean;
  isUpdated(pod: Pod): boolean;
  isAvailable(pod: Pod): boolean;
}

/** The counts of a DaemonSet's status, and the one that an update goes by. */
export type Mark = "desired" | "current" | "misscheduled" | "ready" | "available" | "updated" | "disrupted";

export interface Verdict {
  /** The counts that the node adds to. A `disrupted` node uses up maxUnavailable, or maxSurge. */
  readonly marks: readonly Mark[];
  readonly lacksPod: boolean;
  /** Pods to delete, whatever the strategy. */
  readonly surplus: readonly Pod[];
  /** The node's only pod, when it is of an earlier template and may be replaced. */
  readonly outdated: { readonly pod: Pod; readonly isAvailable: boolean } | undefined;
}

const placedThenOldest = (a: Pod, b: Pod): number =>
  Number(!a.spec.nodeName) - Number(!b.spec.nodeName) || byAge(a, b) || byName(a, b);

/** `standing` is absent for a node that does not exist. */
export function judgeNode(standing: Standing | undefined, all: readonly Pod[], criteria: Criteria): Verdict {
  const pods = all.filter((pod) => !(isFinished(pod) && isDeleting(pod))).sort(placedThenOldest);
  const staying = pods.filter((pod) => !isDeleting(pod));
  const running = staying.filter((pod) => !isFinished(pod));
  const marks = standing ? marksOf(standing, pods[0], criteria) : [];
  if (standing === undefined || standing === "unwanted") {
    // Pods on a node that is gone are the garbage collector's; those that never reached it are nobody else's.
    const surplus = standing ? staying : staying.filter(({ spec }) => !spec.nodeName);
    return { marks, lacksPod: false, surplus, outdated: undefined };
  }
  const isWanted = standing === "wanted";
  const kept = criteria.surges ? keptInSurge(running, criteria) : running.slice(0, 1);
  const [only] = kept.length === 1 ? kept : [];
  const isDisrupted = criteria.surges
    ? kept.length > 1
    : (isWanted || pods.length > 0) && !(only && criteria.isAvailable(only));
  const isReplaceable = only !== undefined && !criteria.isUpdated(only) && (isWanted || !criteria.surges);
  if (isDisrupted) marks.push("disrupted");
  return {
    marks,
    lacksPod: isWanted && (pods.length === 0 || (criteria.surges && staying.length === 0)),
    surplus: staying.filter((pod) => !kept.includes(pod)),
    outdated: isReplaceable ? { pod: only, isAvailable: criteria.isAvailable(only) } : undefined,
  };
}

/** One old pod may stay beside one new, for as long as it is the one that serves. */
function keptInSurge(running: readonly Pod[], { isUpdated, isAvailable }: Criteria): Pod[] {
  const fresh = running.find(isUpdated);
  const old = running.find((pod) => !isUpdated(pod));
  if (fresh && old && isReady(old) && !isAvailable(fresh)) return [fresh, old];
  const only = fresh ?? old;
  return only ? [only] : [];
}

function marksOf(standing: Standing, oldest: Pod | undefined, { isUpdated, isAvailable }: Criteria): Mark[] {
  if (standing !== "wanted") return oldest ? ["misscheduled"] : [];
  if (!oldest) return ["desired"];
  const marks: Mark[] = ["desired", "current"];
  if (isReady(oldest)) marks.push("ready");
  if (isAvailable(oldest)) marks.push("available");
  if (isUpdated(oldest)) marks.push("updated");
  return marks;
}
