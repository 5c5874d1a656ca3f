import { PersistentVolumeClaims, PersistentVolumes, StorageClasses } from "../../api/generated/resources.ts";
import type { PersistentVolumeClaim } from "../../api/generated/types.ts";
import { hasFinalizer, withMetadata } from "../../api/object.ts";
import { compareQuantities } from "../../api/quantity.ts";
import type { Resource } from "../../api/resource.ts";
import { FINALIZERS } from "../../api/well-known.ts";
import type { AdmissionPlugin } from "./plugin.ts";
import { Refusal } from "./refusal.ts";

/** Storage that is in use outlives its deletion: a controller lifts the finalizer once it is free. */
function protection(resource: Resource, finalizer: string): AdmissionPlugin {
  return {
    resource,
    mutate(object, { operation }) {
      if (operation !== "CREATE" || hasFinalizer(object, finalizer)) return object;
      return withMetadata(object, { finalizers: [...(object.metadata.finalizers ?? []), finalizer] });
    },
  };
}

export const claimProtection: AdmissionPlugin = protection(PersistentVolumeClaims, FINALIZERS.claimProtection);
export const volumeProtection: AdmissionPlugin = protection(PersistentVolumes, FINALIZERS.volumeProtection);

const sizeOf = ({ spec }: PersistentVolumeClaim): string => spec.resources?.requests?.storage ?? "0";

export const claimResize: AdmissionPlugin<PersistentVolumeClaim> = {
  resource: PersistentVolumeClaims,
  validate(claim, { old, world }) {
    if (!old || compareQuantities(sizeOf(claim), sizeOf(old)) <= 0) return;
    if (old.status.phase !== "Bound") {
      throw new Refusal(PersistentVolumeClaims, claim, "Only bound persistent volume claims can be expanded");
    }
    if (!world.store.get(StorageClasses, { name: claim.spec.storageClassName ?? "" })?.allowVolumeExpansion) {
      const why =
        "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize";
      throw new Refusal(PersistentVolumeClaims, claim, why);
    }
  },
};
