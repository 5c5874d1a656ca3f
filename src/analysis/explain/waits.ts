import { PersistentVolumeClaims } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { claimNamesOf } from "../../api/volumes.ts";
import { listed } from "../../base/wording.ts";
import type { Hold } from "../../scheduler/explain.ts";
import { awaitsVolumes } from "../../scheduler/state/resident.ts";
import type { Store } from "../../store/store.ts";

/** What keeps a pod waiting whatever the nodes are like, if anything does. */
export function describeWait(store: Store, pod: Pod, hold: Hold | undefined): string | undefined {
  if (hold?.hold === "gated") return `the pod waits for its scheduling gates to be removed (${listed(hold.gates)})`;
  if (hold?.hold === "not-modelled") return `the pod uses ${hold.field}, which Berth does not model`;
  if (hold) return `the pod waits for the scheduler ${hold.schedulerName}, which Berth does not model`;
  const isUnbound = (name: string): boolean =>
    !store.get(PersistentVolumeClaims, { ...pod.metadata, name })?.spec.volumeName;
  const unbound = awaitsVolumes(pod) ? claimNamesOf(pod).filter(isUnbound) : [];
  if (unbound.length === 0) return undefined;
  return `the pod was given ${pod.status.nominatedNodeName}, and waits there for a volume for the claim ${listed(unbound)}`;
}
