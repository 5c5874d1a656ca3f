import * as R from "../api/generated/resources.ts";
import { BUILT_IN_RESOURCES } from "../api/generated/resources.ts";
import type { KubeObject } from "../api/object.ts";
import type { Resource } from "../api/resource.ts";
import { namespace } from "./cluster/namespace.ts";
import { node } from "./cluster/node.ts";
import type { Kind } from "./kind.ts";
import { service } from "./network/service.ts";
import { pod } from "./pod/pod.ts";
import * as D from "./workloads/defaults.ts";
import { withGeneratedSelector } from "./workloads/job-selector.ts";

const kind = <T extends KubeObject>(
  resource: Resource<T>,
  rest: NoInfer<Omit<Kind<T>, "resource">>,
): NoInfer<Kind<T>> => ({ resource, ...rest });
const isNewGeneration = (a: { spec: unknown }, b: { spec: unknown }): boolean => a.spec !== b.spec;

/** The kinds that have rules of their own. */
const DESCRIBED: readonly Kind[] = [
  pod,
  kind(R.Deployments, { defaults: D.deploymentDefaults, isNewGeneration }),
  kind(R.ReplicaSets, { defaults: D.replicaSetDefaults, isNewGeneration }),
  kind(R.ReplicationControllers, { defaults: D.replicationControllerDefaults, isNewGeneration }),
  kind(R.StatefulSets, { defaults: D.statefulSetDefaults, isNewGeneration }),
  kind(R.DaemonSets, { defaults: D.daemonSetDefaults, isNewGeneration }),
  kind(R.CronJobs, { defaults: D.cronJobDefaults, isNewGeneration }),
  kind(R.Jobs, {
    defaults: D.jobDefaults,
    isNewGeneration,
    prepare: (job, old) => (old ? job : withGeneratedSelector(job)),
  }),
  node,
  namespace,
  service,
];

/** Every other built-in kind is stored and served from its schema alone. */
export const BUILT_IN_KINDS: readonly Kind[] = BUILT_IN_RESOURCES.map(
  (resource) => DESCRIBED.find((kind) => kind.resource === resource) ?? { resource },
);
