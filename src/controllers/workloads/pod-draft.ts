import {
  CronJobs,
  DaemonSets,
  Deployments,
  Jobs,
  ReplicaSets,
  ReplicationControllers,
  StatefulSets,
} from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import type { Draft, KubeObject } from "../../api/object.ts";
import { isOf } from "../../api/resource.ts";
import { daemonPod } from "./daemon-set/placement.ts";
import { hashedTemplate } from "./deployment/rollout.ts";
import { isIndexed, jobPod } from "./job/pods.ts";
import { ordinalsOf, statefulPod } from "./stateful-set/identity.ts";
import { hashedName, podFrom, templateHash } from "./template.ts";

/** The first pod that a workload would make, before admission. A DaemonSet's is not yet tied to a node. */
export function podDraftOf(workload: KubeObject): Draft<Pod> | undefined {
  if (isOf(Deployments, workload)) {
    const { template } = workload.spec;
    return podFrom(hashedTemplate(template, templateHash(template)), workload);
  }
  if (isOf(StatefulSets, workload)) {
    const { template } = workload.spec;
    const revision = hashedName(workload.metadata.name, templateHash(template));
    return statefulPod(workload, ordinalsOf(workload).start, template, revision);
  }
  if (isOf(DaemonSets, workload)) return daemonPod(workload);
  if (isOf(Jobs, workload)) return jobPod(workload, isIndexed(workload) ? 0 : undefined);
  if (isOf(CronJobs, workload)) return podFrom(workload.spec.jobTemplate.spec.template, workload);
  const isReplicated = isOf(ReplicaSets, workload) || isOf(ReplicationControllers, workload);
  return isReplicated && workload.spec.template ? podFrom(workload.spec.template, workload) : undefined;
}
