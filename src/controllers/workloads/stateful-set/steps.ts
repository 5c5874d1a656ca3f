import type { Pod, StatefulSet } from "../../../api/generated/types.ts";
import { type Draft, isDeleting } from "../../../api/object.ts";
import { BURST, type Pass } from "../pass.ts";
import { applyRetention, ensureClaims } from "./claims.ts";
import { ordinalsOf, podNameAt } from "./identity.ts";
import type { Members } from "./members.ts";

const BEYOND = 2 ** 40;

/** What a StatefulSet does next. Each stage says whether it is done, and only then does the next one start. */
export class Steps {
  readonly #pass: Pass<StatefulSet>;
  readonly #members: Members;
  readonly #podAt: (ordinal: number) => Draft<Pod>;
  readonly #start: number;
  readonly #end: number;
  readonly #isOrdered: boolean;
  readonly #warming: readonly number[];

  constructor(pass: Pass<StatefulSet>, members: Members, podAt: (ordinal: number) => Draft<Pod>) {
    this.#pass = pass;
    this.#members = members;
    this.#podAt = podAt;
    ({ start: this.#start, end: this.#end } = ordinalsOf(pass.owner));
    this.#isOrdered = pass.owner.spec.podManagementPolicy !== "Parallel";
    this.#warming = members.warmingOrdinals(pass.clock.now);
  }

  take(): void {
    if (this.#fill() && this.#retire()) this.#update();
  }

  /** The least ordinal from `from` on whose pod is there but not available. */
  #nextUnavailable(from: number): number {
    return Math.min(this.#members.unhealthy.next(from), this.#warming.find((ordinal) => ordinal >= from) ?? BEYOND);
  }

  /** Makes the missing pods and replaces the finished ones. In order, a pod waits for all before it to be available. */
  #fill(): boolean {
    const { present, finished, pending, pods } = this.#members;
    const blocker = Math.min(present.nextGap(this.#start), this.#nextUnavailable(this.#start));
    const end = this.#isOrdered ? Math.min(blocker + 1, this.#end) : this.#end;
    const ended = finished.between(this.#start, end);
    if (this.#pass.owner.spec.volumeClaimTemplates) {
      for (const ordinal of pending.between(this.#start, end)) ensureClaims(this.#pass, ordinal, pods.get(ordinal));
    }
    let gap = present.nextGap(this.#start);
    const mayCreate = gap < end && this.#pass.mayCreatePods();
    for (let left = mayCreate ? BURST : 0; left > 0 && gap < end && !this.#pass.refusal; left--) {
      this.#create(gap);
      gap = present.nextGap(gap + 1);
    }
    for (const ordinal of ended) this.#delete(ordinal);
    return this.#isOrdered ? blocker >= this.#end : ended.length === 0 && !this.#pass.refusal;
  }

  /** Deletes the pods that scaling left over, the highest first. In order, one goes only while the others are well. */
  #retire(): boolean {
    const { present } = this.#members;
    const surplusBelow = (bound: number): number => {
      const ordinal = present.previous(bound);
      return ordinal >= this.#start && ordinal < this.#end ? present.previous(this.#start) : ordinal;
    };
    const highest = surplusBelow(BEYOND);
    if (highest < 0) return true;
    if (!this.#isOrdered) {
      for (let ordinal = highest; ordinal >= 0; ordinal = surplusBelow(ordinal)) this.#delete(ordinal);
    } else if (this.#nextUnavailable(highest) !== highest || this.#nextUnavailable(0) === highest)
      this.#delete(highest);
    return !this.#isOrdered;
  }

  /** Replaces the highest outdated pod, once all above it are available. */
  #update(): void {
    const { updateStrategy } = this.#pass.owner.spec;
    if (updateStrategy?.type === "OnDelete") return;
    const ordinal = this.#members.outdated.previous(this.#end);
    if (ordinal < this.#start + (updateStrategy?.rollingUpdate?.partition ?? 0)) return;
    const above = Math.min(this.#members.present.nextGap(ordinal + 1), this.#nextUnavailable(ordinal + 1));
    if (above >= this.#end) this.#delete(ordinal);
  }

  #create(ordinal: number): void {
    const pass = this.#pass;
    if (!ensureClaims(pass, ordinal) || !pass.createPod(this.#podAt(ordinal), this.#deed("create", ordinal))) return;
    const pod = this.#members.pods.get(ordinal);
    if (pod) applyRetention(pass, ordinal, pod);
  }

  #delete(ordinal: number): void {
    const pod = this.#members.pods.get(ordinal);
    if (pod && !isDeleting(pod)) this.#pass.deletePod(pod, this.#deed("delete", ordinal));
  }

  #deed(verb: string, ordinal: number): string {
    const { owner } = this.#pass;
    return `${verb} Pod ${podNameAt(owner, ordinal)} in StatefulSet ${owner.metadata.name}`;
  }
}
