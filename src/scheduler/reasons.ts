import type {
  ContainerPort,
  NodeSelector,
  PodAffinityTerm,
  Taint,
  TopologySpreadConstraint,
} from "../api/generated/types.ts";
import type { Name } from "../api/object.ts";
import type { Requirement } from "../api/selector.ts";

/** A requirement that a node fails, and the value that the node has under its key. */
export interface Unmet {
  readonly wanted: Requirement;
  readonly found: string | undefined;
}

/** What is wrong with a claim, whatever the node. */
export type ClaimProblem =
  | "missing"
  | "deleting"
  /** Its volume is gone. */
  | "lost"
  /** A generic ephemeral volume's claim that belongs to another pod. */
  | "foreign"
  /** It has no volume, and does not wait for a consumer to get one. */
  | "unbound";

/**
 * One thing that keeps a pod off one node. `at` is a position in the pod's own list of terms or constraints, `domain`
 * is the node's value for the topology key, and `blocker` is one of the pods that are in the way.
 */
export type Reason =
  | { readonly rule: "cordon" }
  | { readonly rule: "taint"; readonly taint: Taint }
  | {
      readonly rule: "node-selector";
      readonly key: string;
      readonly wanted: string;
      readonly found: string | undefined;
    }
  /** For each term, what it lacks; an empty term lacks nothing, yet matches no node. `added`: the profile's, not the pod's. */
  | { readonly rule: "node-affinity"; readonly terms: readonly (readonly Unmet[])[]; readonly added: boolean }
  | { readonly rule: "host-port"; readonly port: ContainerPort; readonly blocker: Name }
  /** In thousandths for CPU, and whole units for all else. The pod count is the resource `pods`. */
  | {
      readonly rule: "resource";
      readonly resource: string;
      readonly wanted: number;
      readonly free: number;
      readonly allocatable: number;
    }
  /** Without a `domain`, the node lacks the topology label. */
  | {
      readonly rule: "pod-affinity";
      readonly at: number;
      readonly term: PodAffinityTerm;
      readonly domain: string | undefined;
    }
  | {
      readonly rule: "pod-anti-affinity";
      readonly at: number;
      readonly term: PodAffinityTerm;
      readonly domain: string;
      readonly blocker: Name;
    }
  /** The term is the blocker's. */
  | {
      readonly rule: "existing-anti-affinity";
      readonly term: PodAffinityTerm;
      readonly domain: string;
      readonly blocker: Name;
    }
  /** The domain has `count` matching pods and the emptiest has `least`; with this pod, the skew would be `skew`. */
  | {
      readonly rule: "spread";
      readonly at: number;
      readonly constraint: TopologySpreadConstraint;
      readonly domain: string;
      readonly count: number;
      readonly least: number;
      readonly skew: number;
    }
  | { readonly rule: "spread-label"; readonly at: number; readonly constraint: TopologySpreadConstraint }
  | {
      readonly rule: "claim";
      readonly claim: string;
      readonly problem: ClaimProblem;
      readonly storageClass: string | undefined;
    }
  /** A ReadWriteOncePod claim that another pod uses. */
  | { readonly rule: "claim-in-use"; readonly claim: string; readonly blocker: Name }
  /** An inline disk that another pod on the node has mounted. */
  | { readonly rule: "disk-conflict"; readonly volume: string; readonly blocker: Name }
  | { readonly rule: "volume-affinity"; readonly claim: string; readonly volume: string; readonly wanted: NodeSelector }
  | {
      readonly rule: "volume-zone";
      readonly claim: string;
      readonly volume: string;
      readonly key: string;
      readonly wanted: readonly string[];
      readonly found: string | undefined;
    }
  /** No free volume suits the claim on this node, and none can be made there. */
  | {
      readonly rule: "no-volume";
      readonly claim: string;
      readonly storageClass: string;
      readonly cause: "no-provisioner" | "topology" | "capacity" | "other-node";
    }
  | {
      readonly rule: "attach-limit";
      readonly driver: string;
      readonly wanted: number;
      readonly attached: number;
      readonly limit: number;
    };

export type RuleName = Reason["rule"];

export type ReasonOf<Rule extends RuleName> = Extract<Reason, { rule: Rule }>;
