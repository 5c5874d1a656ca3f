import { Services } from "../../api/generated/resources.ts";
import { isOf } from "../../api/resource.ts";
import { counted } from "../../base/wording.ts";
import type { ObjectId } from "../findings/finding.ts";
import type { Scene } from "../plan/scene.ts";
import { endpointsOf } from "../plan/services.ts";
import { describeProgress, workloadOf } from "../plan/workloads.ts";

/** How the first of these objects fares that has pods or serves them: `3 of 3 run`. */
export function describeOutcome(scene: Scene, objects: readonly ObjectId[]): string {
  const { store } = scene.cluster;
  const renamed = new Map([...scene.formerIds].map(([now, former]) => [former, now]));
  const ids = objects.map((id) => renamed.get(id) ?? id);
  if (scene.refusals.some(({ document }) => scene.idOf(document) === ids[0])) return "one mistake fewer";
  for (const id of ids) {
    const object = scene.stored(id)?.object;
    const workload = object && workloadOf(store, object);
    if (workload) return describeProgress(workload);
    if (object && isOf(Services, object)) return counted(endpointsOf(store, object).length, "endpoint");
  }
  return "accepted";
}
