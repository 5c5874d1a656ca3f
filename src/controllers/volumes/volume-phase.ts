import { PersistentVolumeClaims, PersistentVolumes } from "../../api/generated/resources.ts";
import type { PersistentVolume, PersistentVolumeStatus } from "../../api/generated/types.ts";
import { hasFinalizer, isDeleting, keyOf, withMetadata, withoutFinalizer } from "../../api/object.ts";
import { ANNOTATIONS, FINALIZERS } from "../../api/well-known.ts";
import type { Clock } from "../../base/clock.ts";
import { type Context, type Controller, on } from "../controller.ts";
import { claimsByVolume, volumesByClaim } from "./lookups.ts";
import { PROVISIONED_BY, reachOf } from "./provisioner.ts";

type Phase = NonNullable<PersistentVolumeStatus["phase"]>;

const SOURCE = "persistentvolume-controller";

export function inPhase(volume: PersistentVolume, phase: Phase, clock: Clock, message?: string): PersistentVolume {
  if (volume.status.phase === phase) return volume;
  return { ...volume, status: { phase, message, lastPhaseTransitionTime: clock.timestamp() } };
}

/** Takes a volume through its life. A dumped volume stays Bound, and its claim too, though the dump lacks the other. */
export const VOLUME_PHASES: Controller = {
  name: "volume-phase",
  triggers: [
    on(PersistentVolumes, (before, after, wake) => {
      const volume = after ?? before;
      const staysBound = after?.status.phase === "Bound" && after.spec.claimRef?.uid;
      if (volume && !staysBound) wake(volume.metadata.name);
    }),
    on(PersistentVolumeClaims, (before, after, wake, { store }) => {
      if (!before || (after && before.spec.volumeName === after.spec.volumeName)) return;
      for (const volume of store.lookup(volumesByClaim, keyOf(before.metadata))) wake(volume.metadata.name);
    }),
  ],
  reconcile(name, context) {
    const volume = context.store.get(PersistentVolumes, { name });
    if (!volume) return loseClaims(name, context);
    const latest = context.api.write(PersistentVolumes, advanced(volume, context));
    if (latest.status.phase === "Bound") return;
    if (isDeleting(latest) && hasFinalizer(latest, FINALIZERS.volumeProtection)) {
      context.api.write(PersistentVolumes, withoutFinalizer(latest, FINALIZERS.volumeProtection));
    } else if (latest.status.phase === "Released" && !isDeleting(latest)) reclaim(latest, context);
  },
};

function advanced(volume: PersistentVolume, { store, clock }: Context): PersistentVolume {
  const { namespace, name = "", uid } = volume.spec.claimRef ?? {};
  if (!uid) return inPhase(volume, "Available", clock);
  const claim = store.get(PersistentVolumeClaims, { namespace, name });
  const released = volume.status.phase === "Failed" ? volume : inPhase(volume, "Released", clock);
  if (claim?.metadata.uid !== uid) return released;
  if (!claim.spec.volumeName) return volume;
  if (claim.spec.volumeName === volume.metadata.name) return inPhase(volume, "Bound", clock);
  // The claim found another volume first.
  return volume.metadata.annotations?.[PROVISIONED_BY] ? released : freed(volume, clock);
}

/** A reservation that a user made stays. */
function freed(volume: PersistentVolume, clock: Clock): PersistentVolume {
  const { [ANNOTATIONS.boundByController]: byController, ...annotations } = volume.metadata.annotations ?? {};
  const claimRef = byController ? undefined : { ...volume.spec.claimRef, uid: undefined };
  return inPhase({ ...withMetadata(volume, { annotations }), spec: { ...volume.spec, claimRef } }, "Available", clock);
}

function reclaim(volume: PersistentVolume, { store, api, clock, events }: Context): void {
  const { metadata, spec } = volume;
  if (spec.persistentVolumeReclaimPolicy === "Recycle") api.write(PersistentVolumes, freed(volume, clock));
  if (spec.persistentVolumeReclaimPolicy !== "Delete") return;
  const driver = metadata.annotations?.[PROVISIONED_BY] ?? spec.csi?.driver;
  if (driver ? reachOf(store, driver) : /^\/tmp\/.+/.test(spec.hostPath?.path ?? ""))
    api.delete(PersistentVolumes, metadata);
  else if (!driver) {
    const message = spec.hostPath
      ? `host_path deleter only supports /tmp/.+ but received provided ${spec.hostPath.path}`
      : `error getting deleter volume plugin for volume "${metadata.name}": no deletable volume plugin matched`;
    api.write(PersistentVolumes, inPhase(volume, "Failed", clock, message));
    events.record(volume, { type: "Warning", reason: "VolumeFailedDelete", message, source: SOURCE });
  }
}

function loseClaims(volumeName: string, { store, api, events }: Context): void {
  for (const claim of store.lookup(claimsByVolume, volumeName).filter(({ status }) => status.phase === "Bound")) {
    api.write(PersistentVolumeClaims, { ...claim, status: { phase: "Lost" } });
    const message = "Bound claim has lost its PersistentVolume. Data on the volume is lost!";
    events.record(claim, { type: "Warning", reason: "ClaimLost", message, source: SOURCE });
  }
}
