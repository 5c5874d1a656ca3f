// What `import … from "kube-berth"` gives.
export type { PodReport } from "../analysis/explain/report.ts";
export type { Finding, Fix } from "../analysis/findings/finding.ts";
export type { Plan } from "../analysis/plan/report.ts";
export { ApiError } from "../api/errors.ts";
export * from "../api/generated/resources.ts";
export type * as k8s from "../api/generated/types.ts";
export type { KubeObject } from "../api/object.ts";
export type { Resource } from "../api/resource.ts";
export { HOUR, MINUTE, SECOND } from "../base/clock.ts";
export type { NodePool } from "../cluster/node-pool.ts";
export { Cluster, type ClusterOptions, type Where } from "./cluster.ts";
export type { Listening, ListenOptions } from "./listen.ts";
export type { Manifests } from "./manifests.ts";
