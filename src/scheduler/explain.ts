import type { Node, Pod } from "../api/generated/types.ts";
import type { World } from "../kinds/kind.ts";
import type { SchedulerConfig } from "./config.ts";
import type { Reason, RuleName } from "./reasons.ts";

export interface NodeVerdict {
  readonly node: Node;
  readonly feasible: boolean;
  /** Every reason, not just the first. */
  readonly reasons: readonly Reason[];
  /** Weighted, by upstream's plugin name. Empty unless the node is feasible. */
  readonly scores: Readonly<Record<string, number>>;
}

export interface Preemption {
  readonly node: string;
  readonly victims: readonly Pod[];
}

/** Why the scheduler does not judge a pod as it stands. */
export type Hold =
  | { readonly hold: "gated"; readonly gates: readonly string[] }
  | { readonly hold: "other-scheduler"; readonly schedulerName: string }
  | { readonly hold: "not-modelled"; readonly field: string };

export interface Explanation {
  /** In order of name. */
  readonly nodes: readonly NodeVerdict[];
  /** kube-scheduler's text; absent when a node fits. */
  readonly message: string | undefined;
  readonly preemption: Preemption | undefined;
  /** The verdicts say what would happen without it. */
  readonly hold: Hold | undefined;
}

export interface Fit {
  readonly feasibleNodes: number;
  /** How many nodes each rule bars. A node counts under every rule that it fails. */
  readonly barredBy: ReadonlyMap<RuleName, number>;
}

/** Judges a pod against the cluster as it is, and changes nothing. A placed pod is judged as if it were not there yet. */
export function explainPod(_world: World, _pod: Pod, _config?: SchedulerConfig): Explanation {
  throw new Error("the scheduler is not built yet");
}

/** As `explainPod`, without the cost of reasons, scores and preemption. */
export function fitOf(_world: World, _pod: Pod, _config?: SchedulerConfig): Fit {
  throw new Error("the scheduler is not built yet");
}

export function holdOf(_pod: Pod, _config?: SchedulerConfig): Hold | undefined {
  throw new Error("the scheduler is not built yet");
}
