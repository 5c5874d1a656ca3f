import { PersistentVolumeClaims, PersistentVolumes, Pods } from "../../api/generated/resources.ts";
import type { PersistentVolume, PersistentVolumeClaim, Pod } from "../../api/generated/types.ts";
import { keyOf } from "../../api/object.ts";
import { claimNamesOf, classNameOf, isBound } from "../../api/volumes.ts";
import { index } from "../../store/indexes.ts";
import type { Index } from "../../store/table.ts";

export function claimKeysOf(pod: Pod): string[] {
  return claimNamesOf(pod).map((name) => keyOf({ namespace: pod.metadata.namespace, name }));
}

export function claimKeyOf({ spec: { claimRef } }: PersistentVolume): string | undefined {
  return claimRef && keyOf({ namespace: claimRef.namespace, name: claimRef.name ?? "" });
}

export const podsByClaim: Index<Pod> = index(Pods, claimKeysOf);

export const volumesByClaim: Index<PersistentVolume> = index(PersistentVolumes, claimKeyOf);

export const freeVolumesByClass: Index<PersistentVolume> = index(PersistentVolumes, (volume) =>
  volume.spec.claimRef ? undefined : classNameOf(volume),
);

export const claimsByVolume: Index<PersistentVolumeClaim> = index(
  PersistentVolumeClaims,
  ({ spec }) => spec.volumeName,
);

export const waitingClaimsByClass: Index<PersistentVolumeClaim> = index(PersistentVolumeClaims, (claim) =>
  isBound(claim) ? undefined : classNameOf(claim),
);
