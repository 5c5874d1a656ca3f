import { DaemonSets } from "../../../api/generated/resources.ts";
import type { Node, Pod, PodSpec } from "../../../api/generated/types.ts";
import { isReady } from "../../../api/pod-state.ts";
import { LABELS } from "../../../api/well-known.ts";
import { compareText, entryOf } from "../../../base/collections.ts";
import { SortedSet } from "../../../base/sorted-set.ts";
import { RevisionCounts } from "../history.ts";
import { Roster, type RosterBasis } from "../roster.ts";
import { type TallyOf, tallied } from "../tallies.ts";
import { GENERATION_LABEL, nodeNameOf, type Standing, standingOf } from "./placement.ts";
import { type Criteria, judgeNode, type Mark, type Verdict } from "./verdict.ts";

interface Basis extends RosterBasis {
  readonly spec: PodSpec;
  readonly hash: string;
  readonly generation: string | undefined;
  readonly surges: boolean;
}

/** One node, as one DaemonSet sees it. */
export interface Post {
  readonly name: string;
  standing: Standing | undefined;
  pods: readonly Pod[];
  verdict: Verdict;
}

const NO_VERDICT: Verdict = { marks: [], lacksPod: false, surplus: [], outdated: undefined };

const postsByName = (): SortedSet<Post> => new SortedSet((a, b) => compareText(a.name, b.name));

/** Whether a write to a node could change what any DaemonSet wants of it. */
export function changesFit(before: Node | undefined, after: Node | undefined): boolean {
  return (
    !before || !after || before.metadata.labels !== after.metadata.labels || before.spec.taints !== after.spec.taints
  );
}

/** A DaemonSet's verdict on every node, and the totals. Only nodes that changed are judged again. */
export class Coverage extends Roster<Basis> {
  readonly lacking = postsByName();
  readonly overfull = postsByName();
  /** Nodes with an outdated pod, by whether that pod is available. */
  readonly outdatedUp = postsByName();
  readonly outdatedDown = postsByName();
  readonly revisions = new RevisionCounts();
  readonly #totals = new Map<Mark, number>();
  readonly #posts = new Map<string, Post>();
  readonly #changed = new Set<Post>();
  #judgedAt = Number.POSITIVE_INFINITY;

  total(mark: Mark): number {
    return this.#totals.get(mark) ?? 0;
  }

  override count(pod: Pod, present: boolean): void {
    super.count(pod, present);
    this.revisions.count(pod.metadata.labels?.[LABELS.revisionHash], present);
    const post = this.#touch(nodeNameOf(pod));
    if (post) post.pods = present ? [...post.pods, pod] : post.pods.filter((each) => each !== pod);
  }

  countNode(before: Node | undefined, after: Node | undefined): void {
    const post = changesFit(before, after) ? this.#touch((after ?? before)?.metadata.name) : undefined;
    if (post) post.standing = after && standingOf(this.basis.spec, after);
  }

  /** Brings the verdicts, the lists and the totals up to date. The clock may have gone back, after a trial. */
  judge(now: number): void {
    for (const pod of this.warming(Math.min(now, this.#judgedAt))) this.#touch(nodeNameOf(pod));
    this.#judgedAt = now;
    const { hash, generation, surges } = this.basis;
    const criteria: Criteria = {
      surges,
      isUpdated: ({ metadata: { labels } }) =>
        labels?.[LABELS.revisionHash] === hash ||
        (generation !== undefined && labels?.[GENERATION_LABEL] === generation),
      isAvailable: (pod) => isReady(pod) && this.availableAt(pod) <= now,
    };
    for (const post of this.#changed) {
      this.#file(post, false);
      post.verdict = judgeNode(post.standing, post.pods, criteria);
      this.#file(post, true);
      if (!post.standing && post.pods.length === 0) this.#posts.delete(post.name);
    }
    this.#changed.clear();
  }

  #file(post: Post, present: boolean): void {
    const { marks, lacksPod, surplus, outdated } = post.verdict;
    for (const mark of marks) this.#totals.set(mark, this.total(mark) + (present ? 1 : -1));
    if (lacksPod) this.lacking.set(post, present);
    if (surplus.length > 0) this.overfull.set(post, present);
    if (outdated) (outdated.isAvailable ? this.outdatedUp : this.outdatedDown).set(post, present);
  }

  #touch(name: string | undefined): Post | undefined {
    if (name === undefined) return undefined;
    const post = entryOf(this.#posts, name, () => ({ name, standing: undefined, pods: [], verdict: NO_VERDICT }));
    this.#changed.add(post);
    return post;
  }
}

export const coverageOf: TallyOf<Basis, Coverage> = tallied(DaemonSets, (basis: Basis) => new Coverage(basis));
