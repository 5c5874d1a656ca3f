import type * as T from "../../api/generated/types.ts";
import type { KubeObject, Labels } from "../../api/object.ts";
import { amend, amendEach, amendSpec, fill } from "../amend.ts";
import { claimSpecDefaults, templateDefaults } from "../pod/defaults.ts";

const HISTORY = 10;
export const EMPTY_TEMPLATE: T.PodTemplateSpec = { metadata: {}, spec: { containers: [] } };

export function deploymentDefaults(deployment: T.Deployment): T.Deployment {
  const { spec } = deployment;
  const strategy = fill(spec.strategy ?? {}, { type: "RollingUpdate" });
  const rollingUpdate = fill(strategy.rollingUpdate ?? {}, { maxUnavailable: "25%", maxSurge: "25%" });
  return amendSpec(deployment, {
    replicas: spec.replicas ?? 1,
    template: templateDefaults(spec.template),
    strategy: strategy.type === "RollingUpdate" ? amend(strategy, { rollingUpdate }) : strategy,
    revisionHistoryLimit: spec.revisionHistoryLimit ?? HISTORY,
    progressDeadlineSeconds: spec.progressDeadlineSeconds ?? 600,
  });
}

export function replicaSetDefaults(set: T.ReplicaSet): T.ReplicaSet {
  const { replicas = 1, template = EMPTY_TEMPLATE } = set.spec;
  return amendSpec(set, { replicas, template: templateDefaults(template) });
}

const labelledLike = <O extends KubeObject>(object: O, labels: Labels | undefined): O =>
  object.metadata.labels || !labels ? object : { ...object, metadata: { ...object.metadata, labels } };

export function replicationControllerDefaults(controller: T.ReplicationController): T.ReplicationController {
  const { replicas = 1, template } = controller.spec;
  const labels = template?.metadata.labels;
  return amendSpec(labelledLike(controller, labels), {
    replicas,
    selector: controller.spec.selector ?? labels,
    template: template && templateDefaults(template),
  });
}

function claimTemplateDefaults(claim: T.PersistentVolumeClaim): T.PersistentVolumeClaim {
  const status = fill(claim.status ?? {}, { phase: "Pending" });
  return amend(claim, { kind: "PersistentVolumeClaim", apiVersion: "v1", spec: claimSpecDefaults(claim.spec), status });
}

export function statefulSetDefaults(set: T.StatefulSet): T.StatefulSet {
  const { spec } = set;
  const given = spec.updateStrategy ?? {};
  const strategy = given.type ? given : fill(given, { type: "RollingUpdate", rollingUpdate: {} });
  const partition = strategy.type === "RollingUpdate" ? 0 : undefined;
  // maxUnavailable is behind a feature gate that is off by default.
  const rolling = strategy.rollingUpdate && amend(strategy.rollingUpdate, { maxUnavailable: undefined });
  return amendSpec(set, {
    replicas: spec.replicas ?? 1,
    template: templateDefaults(spec.template),
    volumeClaimTemplates: amendEach(spec.volumeClaimTemplates, claimTemplateDefaults),
    serviceName: spec.serviceName ?? "",
    ordinals: fill(spec.ordinals, { start: 0 }),
    podManagementPolicy: spec.podManagementPolicy ?? "OrderedReady",
    updateStrategy: amend(strategy, { rollingUpdate: fill(rolling, { partition }) }),
    revisionHistoryLimit: spec.revisionHistoryLimit ?? HISTORY,
    persistentVolumeClaimRetentionPolicy: fill(spec.persistentVolumeClaimRetentionPolicy ?? {}, {
      whenDeleted: "Retain",
      whenScaled: "Retain",
    }),
  });
}

export function daemonSetDefaults(set: T.DaemonSet): T.DaemonSet {
  const { spec } = set;
  const strategy = fill(spec.updateStrategy ?? {}, { type: "RollingUpdate" });
  const rollingUpdate = fill(strategy.rollingUpdate ?? {}, { maxUnavailable: 1, maxSurge: 0 });
  return amendSpec(set, {
    template: templateDefaults(spec.template),
    updateStrategy: amend(strategy, {
      rollingUpdate:
        strategy.type === "RollingUpdate"
          ? rollingUpdate
          : fill(strategy.rollingUpdate, { maxUnavailable: 0, maxSurge: 0 }),
    }),
    revisionHistoryLimit: spec.revisionHistoryLimit ?? HISTORY,
  });
}

function failurePolicyDefaults(policy: T.PodFailurePolicy): T.PodFailurePolicy {
  const rules = amendEach(policy.rules, (rule) =>
    amend(rule, {
      onPodConditions: amendEach(rule.onPodConditions, (on) => amend(on, { status: on.status || "True" })),
    }),
  );
  return amend(policy, { rules });
}

export function jobDefaults(job: T.Job): T.Job {
  const { spec } = job;
  return amendSpec(labelledLike(job, spec.template.metadata?.labels), {
    parallelism: spec.parallelism ?? 1,
    completions: spec.completions ?? (spec.parallelism === undefined ? 1 : undefined),
    podFailurePolicy: spec.podFailurePolicy && failurePolicyDefaults(spec.podFailurePolicy),
    backoffLimit: spec.backoffLimit ?? (spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1),
    manualSelector: spec.manualSelector ?? false,
    template: templateDefaults(spec.template),
    completionMode: spec.completionMode ?? "NonIndexed",
    suspend: spec.suspend ?? false,
    podReplacementPolicy: spec.podReplacementPolicy ?? (spec.podFailurePolicy ? "Failed" : "TerminatingOrFailed"),
  });
}

export function cronJobDefaults(cronJob: T.CronJob): T.CronJob {
  const { spec } = cronJob;
  return amendSpec(cronJob, {
    concurrencyPolicy: spec.concurrencyPolicy ?? "Allow",
    suspend: spec.suspend ?? false,
    jobTemplate: amendSpec(spec.jobTemplate, { template: templateDefaults(spec.jobTemplate.spec.template) }),
    successfulJobsHistoryLimit: spec.successfulJobsHistoryLimit ?? 3,
    failedJobsHistoryLimit: spec.failedJobsHistoryLimit ?? 1,
  });
}
