import type { Node, Pod } from "../api/generated/types.ts";
import type { Selector } from "../api/selector.ts";
import type { Store } from "../store/store.ts";
import type { PluginArgs } from "./config/plugin-args.ts";
import type { Reason } from "./reasons.ts";
import type { DomainCounter } from "./state/domain-counter.ts";
import type { Fleet } from "./state/fleet.ts";
import type { Resident } from "./state/resident.ts";

/** The pod to place, and the cluster to place it in. */
export interface Subject {
  readonly pod: Pod;
  readonly store: Store;
  readonly fleet: Fleet;
  readonly args: PluginArgs;
}

/**
 * A placement rule. It prepares once for a pod, and the result also serves the pod's replicas; it returns nothing
 * when it has nothing to say about the pod. Nodes are known by their rows in the fleet's table.
 */
export interface Rule {
  /** The name of upstream's plugin. */
  readonly name: string;
  /** Of its score, in the default profile. */
  readonly weight?: number;
  filter?(subject: Subject): Filter | undefined;
  scorer?(subject: Subject): Scorer | undefined;
}

/** Why a node fails a filter, as upstream words it. Nodes that fail alike share one. */
export interface Failure {
  readonly texts: readonly string[];
  /** Whether removing pods from the node could help. */
  readonly evictable: boolean;
  /** Set when all that is wrong is a lack of resources on the node. */
  readonly isShortage?: boolean;
  /** When it turns on where certain pods are: their selectors. Otherwise any pod that leaves may be the cure. */
  readonly selectors?: readonly Selector[];
  /** Whether it can be cured by a node that comes, goes or changes so. By default, any such event may. */
  mayBeCuredBy?(pod: Pod, before: Node | undefined, after: Node | undefined): boolean;
}

/** A failure that rests on a node's labels and taints alone, and is cured when a node starts to pass `suits`. */
export function mismatch(text: string, suits: (pod: Pod, node: Node) => boolean): Failure {
  return {
    texts: [text],
    evictable: false,
    mayBeCuredBy: (pod, before, after) => after !== undefined && suits(pod, after) && !(before && suits(pod, before)),
  };
}

/** What a verdict or score rests on. Nodes that agree in all of it are judged once, so nothing may be left out. */
export interface Grounds {
  /** Taints and the cordon go without saying. */
  readonly labelKeys?: readonly string[];
  readonly counters?: readonly DomainCounter[];
  /** Whether the counters cannot take account of this newcomer, so that the rule must prepare again. */
  outdatedBy?(resident: Resident): boolean;
}

export interface Filter extends Grounds {
  /**
   * What it reads of a node: only labels and taints; anything on that node alone; or counters, which pods on other
   * nodes move.
   */
  readonly scope: "labels" | "node" | "counters";
  /** Set when no node can do, whatever it is like: upstream's words for that. */
  readonly refusal?: string | undefined;
  /** Set when the pod names its nodes: no others need a look. */
  readonly onlyNodes?: readonly string[] | undefined;
  /** Whether it has no say for now. */
  isIdle?(): boolean;
  /** Told when preemption tries out removing a pod (-1), and when it puts the pod back (1). */
  onTrialMove?(resident: Resident, delta: number): void;
  failure(row: number): Failure | undefined;
  /** Empty exactly when there is no failure. */
  reasons(row: number): Reason[];
  /** A quicker way through all rows than `failure`: sets the scores of those that fail to BARRED. */
  sweep?(scores: Float64Array): void;
}

/** The score of a node that the pod cannot go to. Adding to it changes nothing. */
export const BARRED = Number.NEGATIVE_INFINITY;

export const MAX_SCORE = 100;

/** Scores a node by what is on that node alone. */
export interface NodeScorer {
  readonly scope: "node";
  /** Adds the weighted scores of the rows from `start` up to `end`. It may skip those that are BARRED. */
  add(scores: Float64Array, start: number, end: number, weight: number): void;
}

/** Feasible nodes that are alike in the grounds of every rule. */
export interface Peers {
  /** The row of one of them. */
  readonly sample: number;
  readonly size: number;
}

/** Scores feasible nodes against each other. */
export interface RelativeScorer extends Grounds {
  readonly scope: "relative";
  /** Given all feasible nodes, the score of each group. */
  scores(groups: readonly Peers[]): number[];
}

export type Scorer = NodeScorer | RelativeScorer;

/** Scales counts so that the highest scores 100. */
export function shareOfHighest(counts: readonly number[]): number[] {
  const highest = counts.reduce((a, b) => Math.max(a, b), 0);
  return counts.map((count) => (highest === 0 ? 0 : Math.floor((MAX_SCORE * count) / highest)));
}
