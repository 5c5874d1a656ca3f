import { conditionOf } from "../../../api/conditions.ts";
import { Jobs, Pods } from "../../../api/generated/resources.ts";
import type { Job, JobCondition } from "../../../api/generated/types.ts";
import { isDeleting } from "../../../api/object.ts";
import { selectorOf } from "../../../api/selector.ts";
import { type Controller, onOwned } from "../../controller.ts";
import { claimPods, onOrphan } from "../adoption.ts";
import { changesIntent, type Pass, workloadController } from "../pass.ts";
import { Ledger, STREAKS } from "./ledger.ts";
import { deadlineOf, endingOf, type Outcome, outcomeOf } from "./outcome.ts";
import { isIndexed, type JobPods, jobPodsOf } from "./pods.ts";
import { leastAdvancedFirst, staff } from "./staffing.ts";

/** Another controller, such as Kueue's, may have the say over a Job. */
const isManagedElsewhere = ({ spec: { managedBy } }: Job): boolean =>
  managedBy !== undefined && managedBy !== "kubernetes.io/job-controller";

function reconcile(pass: Pass<Job>): void {
  const { owner: job, store, api, clock } = pass;
  if (isManagedElsewhere(job) || endingOf(job)) return;
  const { spec, status } = job;
  const selector = selectorOf(spec.selector);
  const pods = jobPodsOf(store, job, { selector, minReadySeconds: 0 });
  claimPods(pass, selector, pods);
  const wasSuspended = conditionOf(status.conditions, "Suspended")?.status === "True";
  const startTime = spec.suspend ? status.startTime : (!wasSuspended && status.startTime) || clock.timestamp();
  const deadline = deadlineOf(job, startTime);

  const ledger = new Ledger(pass, pods);
  ledger.collect();
  const outcome = outcomeOf(job, ledger, pods, deadline !== undefined && deadline <= clock.now);
  const changes = outcome ? windDown(pass, outcome, ledger, pods) : carryOn(pass, wasSuspended, ledger, pods);
  if (!outcome) pass.wakeAt(deadline);

  const conditions = changes.reduce(
    (all, change) => withJobCondition(all, change, clock.timestamp()),
    status.conditions,
  );
  api.write(Jobs, {
    ...job,
    status: {
      conditions,
      startTime,
      completionTime: conditionOf(conditions, "Complete")?.lastTransitionTime,
      active: pods.active || undefined,
      succeeded: ledger.succeeded || undefined,
      failed: ledger.failed || undefined,
      terminating: pods.terminating,
      completedIndexes: (isIndexed(job) && `${ledger.completedIndexes}`) || undefined,
      failedIndexes: spec.backoffLimitPerIndex === undefined ? undefined : `${ledger.failedIndexes}`,
      uncountedTerminatedPods: {},
      ready: pods.ready,
    },
  });
}

function carryOn(pass: Pass<Job>, wasSuspended: boolean, ledger: Ledger, pods: JobPods): JobCondition[] {
  if (isDeleting(pass.owner)) return [];
  staff(pass, ledger, pods);
  if (wasSuspended === (pass.owner.spec.suspend ?? false)) return [];
  const [status, event] = wasSuspended ? ["False", "Resumed"] : ["True", "Suspended"];
  const message = `Job ${event.toLowerCase()}`;
  pass.report(event, message);
  return [{ type: "Suspended", status, reason: `Job${event}`, message }];
}

/** Stops the pods of a Job whose end is decided. It has ended once they have. */
function windDown(pass: Pass<Job>, outcome: Outcome, ledger: Ledger, pods: JobPods): JobCondition[] {
  const fails = outcome.type === "FailureTarget";
  for (const pod of leastAdvancedFirst(pods)) pass.deletePod(pod);
  if (fails) ledger.collect(true);
  else for (const pod of [...pods.uncounted]) ledger.release(pod);
  const decided = { ...outcome, status: "True" };
  if (pods.active + pods.terminating > 0) return [decided];
  if (fails) pass.warn(outcome.reason ?? "", outcome.message ?? "");
  else pass.report("Completed", "Job completed");
  return [decided, { ...decided, type: fails ? "Failed" : "Complete" }];
}

function withJobCondition(
  all: readonly JobCondition[] | undefined,
  change: JobCondition,
  now: string,
): readonly JobCondition[] {
  const { type, status, reason, message } = change;
  const old = conditionOf(all, type);
  const condition = { type, status, lastProbeTime: now, lastTransitionTime: now, reason, message };
  if (!all || !old) return [...(all ?? []), condition];
  return old.status === status ? all : all.map((each) => (each === old ? condition : each));
}

export const jobController: Controller = workloadController({
  resource: Jobs,
  name: "job-controller",
  triggers: [onOwned(Pods, Jobs), onOrphan(Pods, Jobs, ({ spec }) => selectorOf(spec.selector))],
  matters: changesIntent,
  memory: STREAKS,
  reconcile,
});
