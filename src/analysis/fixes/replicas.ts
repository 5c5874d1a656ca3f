import { Deployments } from "../../api/generated/resources.ts";
import { isOf } from "../../api/resource.ts";
import { valueAt } from "../../base/json.ts";
import { counted } from "../../base/wording.ts";
import type { Workload } from "../plan/workloads.ts";
import { type Remedy, remedy } from "./remedy.ts";

export function fewerReplicas({ id, object, running, desired }: Workload): Remedy[] {
  const { length: to } = running;
  if (to === 0 || to >= desired || valueAt(object, ["spec", "replicas"]) === undefined) return [];
  const summary = `Run ${counted(to, "replica")} instead of ${desired}`;
  return [{ ...remedy("sacrifice", summary, id, { set: ["spec", "replicas"], to }), gist: "fewer replicas" }];
}

/** Lets a rollout stop an old pod before it starts a new one. */
export function withoutSurge({ id, object, desired }: Workload): Remedy[] {
  if (!isOf(Deployments, object) || object.spec.strategy?.type === "Recreate") return [];
  const bounds = ["spec", "strategy", "rollingUpdate"];
  const price = desired === 1 ? "which leaves a gap in service" : "so that an old pod makes room first";
  return [
    remedy(
      desired === 1 ? "concession" : "adjustment",
      `Roll out with maxUnavailable: 1 and maxSurge: 0, ${price}`,
      id,
      { set: [...bounds, "maxUnavailable"], to: 1 },
      { set: [...bounds, "maxSurge"], to: 0 },
    ),
  ];
}
