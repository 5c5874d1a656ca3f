import { Pods } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { keyOf } from "../../api/object.ts";
import { isOf } from "../../api/resource.ts";
import { SECOND } from "../../base/clock.ts";
import type { SchedulerConfig } from "../../scheduler/config.ts";
import { holdOf, reasonsOn } from "../../scheduler/explain.ts";
import type { Reason } from "../../scheduler/reasons.ts";
import type { Assumed, Mirror } from "./mirror.ts";

export interface Verdict {
  readonly pod: string;
  readonly node: string;
  readonly feasible: boolean;
  /** Empty for an infeasible placement means that there is no such node. */
  readonly reasons: readonly Reason[];
}

interface Doubt {
  readonly pod: Pod;
  readonly node: string;
  readonly unbound: Assumed;
  readonly deadline: NodeJS.Timeout;
  /** Whether the bindings of other pods could clear it. */
  readonly awaitsOthers: boolean;
}

const GRACE = 5 * SECOND;

/**
 * Judges each binding that another scheduler makes. That scheduler sends its bindings concurrently, and nodes come by
 * another watch than pods, so they arrive out of the order in which they were decided. A placement that looks wrong is
 * therefore kept out of the mirror for a while, and is a disagreement only if it never comes to fit.
 */
export class Shadow {
  readonly #mirror: Mirror;
  readonly #config: SchedulerConfig;
  readonly #report: (verdict: Verdict) => void;
  readonly #doubts = new Set<Doubt>();

  constructor(mirror: Mirror, config: SchedulerConfig, report: (verdict: Verdict) => void) {
    this.#mirror = mirror;
    this.#config = config;
    this.#report = report;
    mirror.onReport = (_, before, after) => {
      if (!before || !after || !isOf(Pods, before) || !isOf(Pods, after)) return;
      const { nodeName } = after.spec;
      if (nodeName && !before.spec.nodeName && !holdOf(after, config)) this.#judge(after, nodeName);
    };
  }

  /** Gives a verdict on each placement that is still in doubt. */
  finish(): void {
    for (const doubt of this.#doubts) this.#close(doubt, this.#verdictOn(doubt.pod, doubt.node));
  }

  #judge(pod: Pod, node: string): void {
    const verdict = this.#verdictOn(pod, node);
    if (verdict.feasible) {
      this.#report(verdict);
      this.#reconsider();
      return;
    }
    const doubt: Doubt = {
      pod,
      node,
      unbound: this.#mirror.assume(Pods, pod, {
        topic: "doubt",
        apply: (each) => ({ ...each, spec: { ...each.spec, nodeName: undefined } }),
        isSettledBy: () => false,
      }),
      deadline: setTimeout(() => this.#close(doubt, this.#verdictOn(pod, node)), GRACE),
      awaitsOthers: verdict.reasons.some(({ rule }) => rule === "spread" || rule === "pod-affinity"),
    };
    this.#doubts.add(doubt);
  }

  #reconsider(): void {
    for (let before = Number.POSITIVE_INFINITY; this.#doubts.size < before; ) {
      before = this.#doubts.size;
      for (const doubt of this.#doubts) {
        const verdict = doubt.awaitsOthers ? this.#verdictOn(doubt.pod, doubt.node) : undefined;
        if (verdict?.feasible) this.#close(doubt, verdict);
      }
    }
  }

  #close(doubt: Doubt, verdict: Verdict): void {
    clearTimeout(doubt.deadline);
    this.#doubts.delete(doubt);
    doubt.unbound.withdraw();
    this.#report(verdict);
  }

  #verdictOn(pod: Pod, node: string): Verdict {
    const reasons = reasonsOn(this.#mirror, pod, node, this.#config);
    return { pod: keyOf(pod.metadata), node, feasible: reasons?.length === 0, reasons: reasons ?? [] };
  }
}
