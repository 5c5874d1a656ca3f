import { PersistentVolumeClaims, PersistentVolumes, StorageClasses } from "../../api/generated/resources.ts";
import type { PersistentVolume, PersistentVolumeClaim, Pod, StorageClass } from "../../api/generated/types.ts";
import { claimNameOf, classNameOf } from "../../api/volumes.ts";
import type { Store } from "../../store/store.ts";
import { disksOf } from "../state/resident.ts";

/** A claim that a pod names, with the objects behind it that exist. */
export interface Mount {
  readonly name: string;
  readonly ephemeral: boolean;
  readonly claim: PersistentVolumeClaim | undefined;
  readonly volume: PersistentVolume | undefined;
  readonly storageClass: StorageClass | undefined;
}

/** Each claim once. */
export function mountsOf(store: Store, pod: Pod): Mount[] {
  const mounts: Mount[] = [];
  for (const disk of disksOf(pod.spec)) {
    const name = claimNameOf(pod, disk);
    if (name === undefined || mounts.some((mount) => mount.name === name)) continue;
    const claim = store.get(PersistentVolumeClaims, { namespace: pod.metadata.namespace, name });
    const volume = claim && store.get(PersistentVolumes, { name: claim.spec.volumeName ?? "" });
    const storageClass = claim && store.get(StorageClasses, { name: classNameOf(claim) });
    mounts.push({ name, ephemeral: disk.ephemeral !== undefined, claim, volume, storageClass });
  }
  return mounts;
}
