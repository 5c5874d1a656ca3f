// Whether a Job has succeeded or failed, and why.
import { conditionOf } from "../../../api/conditions.ts";
import type { Job, JobCondition, SuccessPolicyRule } from "../../../api/generated/types.ts";
import { SECOND } from "../../../base/clock.ts";
import { countOf } from "../../../base/collections.ts";
import { Ranges } from "../../../base/ranges.ts";
import type { Ledger } from "./ledger.ts";
import type { JobPods } from "./pods.ts";

/** The condition that a Job gets once its end is decided. The final one follows when its last pod has stopped. */
export interface Outcome {
  readonly type: "SuccessCriteriaMet" | "FailureTarget";
  readonly reason: string | undefined;
  readonly message: string | undefined;
}

const failure = (reason: string, message: string): Outcome => ({ type: "FailureTarget", reason, message });
const success = (reason: string, message: string): Outcome => ({ type: "SuccessCriteriaMet", reason, message });

/** The Complete or Failed condition of a Job that has ended. */
export function endingOf({ status }: Job): JobCondition | undefined {
  return status.conditions?.find(({ type, status }) => (type === "Complete" || type === "Failed") && status === "True");
}

export function deadlineOf({ spec }: Job, startTime: string | undefined): number | undefined {
  if (spec.suspend || !startTime || spec.activeDeadlineSeconds === undefined) return undefined;
  return Date.parse(startTime) + spec.activeDeadlineSeconds * SECOND;
}

export function outcomeOf(job: Job, ledger: Ledger, pods: JobPods, isLate: boolean): Outcome | undefined {
  for (const type of ["SuccessCriteriaMet", "FailureTarget"] as const) {
    const decided = conditionOf(job.status.conditions, type);
    if (decided?.status === "True") return { type, reason: decided.reason, message: decided.message };
  }
  return failureOf(job, ledger, pods, isLate) ?? successOf(job, ledger, pods);
}

function failureOf({ spec }: Job, ledger: Ledger, { restarts }: JobPods, isLate: boolean): Outcome | undefined {
  const { backoffLimit = 6, completions = 0, maxFailedIndexes = Number.POSITIVE_INFINITY } = spec;
  if (ledger.fatalFailure) return failure("PodFailurePolicy", ledger.fatalFailure);
  const restartsTooOften = spec.template.spec.restartPolicy === "OnFailure" && restarts >= Math.max(1, backoffLimit);
  if (ledger.failed > backoffLimit || restartsTooOften) {
    return failure("BackoffLimitExceeded", "Job has reached the specified backoff limit");
  }
  if (isLate) return failure("DeadlineExceeded", "Job was active longer than specified deadline");
  const failedIndexes = ledger.failedIndexes.size;
  if (failedIndexes > maxFailedIndexes) {
    return failure("MaxFailedIndexesExceeded", "Job has exceeded the specified maximal number of failed indexes");
  }
  const allEnded = failedIndexes > 0 && failedIndexes + ledger.succeeded >= completions;
  return allEnded ? failure("FailedIndexes", "Job has failed indexes") : undefined;
}

function successOf({ spec }: Job, ledger: Ledger, { active }: JobPods): Outcome | undefined {
  const matched = spec.successPolicy?.rules.findIndex((rule) => isMet(rule, ledger.completedIndexes)) ?? -1;
  if (matched >= 0) return success("SuccessPolicy", `Matched rules at index ${matched}`);
  const isComplete = ledger.succeeded >= (spec.completions ?? 1) && active === 0;
  return isComplete ? success("CompletionsReached", "Reached expected number of succeeded pods") : undefined;
}

function isMet({ succeededIndexes, succeededCount }: SuccessPolicyRule, completed: Ranges): boolean {
  if (completed.size === 0) return false;
  if (succeededIndexes === undefined) return completed.size >= (succeededCount ?? 0);
  const named = Ranges.parse(succeededIndexes).between(0, Number.POSITIVE_INFINITY);
  return countOf(named, (index) => completed.has(index)) >= (succeededCount || named.length);
}
