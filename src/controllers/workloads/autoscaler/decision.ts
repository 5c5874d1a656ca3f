import { withCondition } from "../../../api/conditions.ts";
import type {
  HorizontalPodAutoscaler,
  HorizontalPodAutoscalerCondition,
  MetricStatus,
} from "../../../api/generated/types.ts";
import type { Pass } from "../pass.ts";
import { type Limit, limited, type Memory, remember, stabilized } from "./pace.ts";
import { type Proposal, proposalFor, type Situation } from "./proposal.ts";

const LIMITED: Readonly<Record<Limit, string>> = {
  TooFewReplicas: "less than the minimum replica count",
  TooManyReplicas: "more than the maximum replica count",
  ScaleUpLimit: "increasing faster than the maximum scale rate",
  ScaleDownLimit: "decreasing faster than the maximum scale rate",
};

export interface Wish {
  readonly replicas: number;
  readonly why: string;
}

/** What one pass of an autoscaler wants for its target, with the conditions and readings that explain it. */
export class Decision {
  conditions: readonly HorizontalPodAutoscalerCondition[] | undefined;
  metrics: MetricStatus[] | undefined;
  memory: Memory;
  readonly #pass: Pass<HorizontalPodAutoscaler>;

  constructor(pass: Pass<HorizontalPodAutoscaler>, memory: Memory) {
    this.#pass = pass;
    this.conditions = pass.owner.status.conditions;
    this.memory = memory;
  }

  note(type: string, holds: boolean, reason: string, message: string): void {
    const condition = { type, status: holds ? "True" : "False", reason, message };
    this.conditions = withCondition(this.conditions, condition, this.#pass.clock.timestamp());
  }

  /** There is no wish when the metrics cannot be read. They are asked for only when the bounds do not decide. */
  wishAt(current: number, situation: () => Situation | undefined): Wish | undefined {
    const { minReplicas = 1, maxReplicas } = this.#pass.owner.spec;
    if (current === 0 && minReplicas > 0) {
      this.note(
        "ScalingActive",
        false,
        "ScalingDisabled",
        "scaling is disabled since the replica count of the target is zero",
      );
      return { replicas: 0, why: "" };
    }
    if (current > maxReplicas)
      return { replicas: maxReplicas, why: "Current number of replicas above Spec.MaxReplicas" };
    if (current < minReplicas)
      return { replicas: minReplicas, why: "Current number of replicas below Spec.MinReplicas" };
    const known = situation();
    const proposal = known && this.#highestProposal(known);
    if (!proposal) return undefined;
    const why = proposal.replicas > current ? `${proposal.name} above target` : "All metrics below target";
    return { replicas: this.#paced(proposal.replicas, current), why };
  }

  /** A metric that cannot be read might have asked for more, so it blocks scaling down. */
  #highestProposal(situation: Situation): Proposal | undefined {
    const pass = this.#pass;
    const results = (pass.owner.spec.metrics ?? []).map((metric) => proposalFor(metric, situation));
    const failures = results.filter((result) => "cause" in result);
    const [highest] = results.filter((result) => "replicas" in result).sort((a, b) => b.replicas - a.replicas);
    this.metrics = results.map((result) => ("status" in result ? result.status : { type: "" }));
    for (const { reason, cause } of failures) pass.warn(reason, cause);
    const [first] = failures;
    if (first && (!highest || highest.replicas < situation.replicas)) {
      this.note(
        "ScalingActive",
        false,
        first.reason,
        `the HPA was unable to compute the replica count: ${first.cause}`,
      );
      const summary = `invalid metrics (${failures.length} invalid out of ${results.length}), first error is`;
      pass.warn(
        "FailedComputeMetricsReplicas",
        `${summary}: failed to get ${first.subject} metric value: ${first.cause}`,
      );
      return undefined;
    }
    const found = `the HPA was able to successfully calculate a replica count from ${highest?.name}`;
    if (highest) this.note("ScalingActive", true, "ValidMetricFound", found);
    return highest;
  }

  #paced(proposal: number, current: number): number {
    const { spec } = this.#pass.owner;
    const { now } = this.#pass.clock;
    this.memory = remember(this.memory, spec, proposal, now);
    const steady = stabilized(spec, this.memory, current, now);
    if (steady === proposal)
      this.note("AbleToScale", true, "ReadyForNewScale", "recommended size matches current size");
    else {
      const [way, than, most] = steady > proposal ? ["Down", "higher", "highest"] : ["Up", "lower", "lowest"];
      const message = `recent recommendations were ${than} than current one, applying the ${most} recent recommendation`;
      this.note("AbleToScale", true, `Scale${way}Stabilized`, message);
    }
    const { replicas, limit } = limited(spec, this.memory, current, steady, now);
    if (limit) this.note("ScalingLimited", true, limit, `the desired replica count is ${LIMITED[limit]}`);
    else this.note("ScalingLimited", false, "DesiredWithinRange", "the desired count is within the acceptable range");
    return replicas;
  }
}
