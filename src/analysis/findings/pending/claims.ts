import {
  CSIDrivers,
  PersistentVolumeClaims,
  PersistentVolumes,
  StorageClasses,
} from "../../../api/generated/resources.ts";
import type { PersistentVolumeClaim, Pod, StorageClass } from "../../../api/generated/types.ts";
import {
  bestVolumeFor,
  claimNamesOf,
  classNameOf,
  isBound,
  provisionedReach,
  waitsForConsumer,
} from "../../../api/volumes.ts";
import { type JsonPath, valueAt } from "../../../base/json.ts";
import type { Store } from "../../../store/store.ts";
import { idOfObject } from "../../plan/object-id.ts";
import type { Scene } from "../../plan/scene.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import type { ObjectId } from "../finding.ts";
import { pendingHeadline } from "../phrases.ts";

export function storageClassOf(store: Store, claim: PersistentVolumeClaim): StorageClass | undefined {
  return store.get(StorageClasses, { name: classNameOf(claim) });
}

/** Whether a claim needs no more than a pod with a node to get its volume. */
function onlyAwaitsNode(store: Store, claim: PersistentVolumeClaim): boolean {
  const storageClass = storageClassOf(store, claim);
  if (!storageClass || !waitsForConsumer(storageClass) || claim.spec.volumeName) return false;
  const hasDriver = store.get(CSIDrivers, { name: storageClass.provisioner }) !== undefined;
  return (
    provisionedReach(storageClass, hasDriver) !== undefined ||
    bestVolumeFor(claim, store.list(PersistentVolumes)) !== undefined
  );
}

export interface TroubledClaim {
  readonly name: string;
  /** Absent when it does not exist. */
  readonly claim: PersistentVolumeClaim | undefined;
}

/** A claim that keeps a pod from starting on any node. */
export function troubledClaimOf(store: Store, pod: Pod): TroubledClaim | undefined {
  return claimNamesOf(pod)
    .map((name) => ({ name, claim: store.get(PersistentVolumeClaims, { namespace: pod.metadata.namespace, name }) }))
    .find(({ claim }) => !claim || !(isBound(claim) || onlyAwaitsNode(store, claim)));
}

export function troubledClaimIn({ pending }: Workload, { cluster }: Scene): TroubledClaim | undefined {
  return pending.map((pod) => troubledClaimOf(cluster.store, pod)).find(Boolean);
}

/** Where a claim's spec was written, and what to say of that object. */
export interface Origin {
  readonly object: ObjectId;
  readonly spec: JsonPath;
  readonly headline: string;
}

/** A claim is written in its own manifest, or as a template in its workload's. */
export function originOf(claim: PersistentVolumeClaim, workload: Workload, scene: Scene): Origin {
  const own = idOfObject(claim);
  const { name } = claim.metadata;
  const templates = [valueAt(workload.object, ["spec", "volumeClaimTemplates"]) ?? []].flat();
  const template = templates.findIndex((each) =>
    name.startsWith(`${valueAt(each, ["metadata", "name"])}-${workload.name}-`),
  );
  const volume = workload.spec.volumes?.findIndex((each) => each.ephemeral && name.endsWith(`-${each.name}`)) ?? -1;
  if (scene.isManifest(own) || !scene.isManifest(workload.id) || Math.max(template, volume) < 0) {
    return { object: own, spec: ["spec"], headline: "it gets no volume, so its pods stay Pending" };
  }
  const place =
    template < 0
      ? inSpec(workload, "volumes", volume, "ephemeral", "volumeClaimTemplate")
      : ["spec", "volumeClaimTemplates", template];
  return { object: workload.id, spec: [...place, "spec"], headline: pendingHeadline(workload) };
}

/** Whether a claim waits for a class that does not exist. A class needs no object while volumes of its name are made by hand. */
export function lacksClass(store: Store, claim: PersistentVolumeClaim): boolean {
  const name = classNameOf(claim);
  if (!name || isBound(claim) || claim.spec.volumeName || storageClassOf(store, claim)) return false;
  return !store.list(PersistentVolumes).some((volume) => classNameOf(volume) === name && !volume.spec.claimRef);
}
