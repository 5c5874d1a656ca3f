// Which volume can serve which claim, and whether and where a class makes one. The binder and the scheduler share these.
import { compareText } from "../base/collections.ts";
import type { Node, PersistentVolume, PersistentVolumeClaim, Pod, StorageClass, Volume } from "./generated/types.ts";
import { matchesNodeSelector } from "./node-selector.ts";
import { isDeleting, withMetadata } from "./object.ts";
import { compareQuantities } from "./quantity.ts";
import { labelValue, matches, selectorOf } from "./selector.ts";
import { ANNOTATIONS } from "./well-known.ts";

/** The provisioner of a class whose volumes are all made by hand. */
export const NO_PROVISIONER = "kubernetes.io/no-provisioner";

/** From where a provisioned volume can be used. */
export type Reach = "node" | "zone" | "anywhere";

const WELL_KNOWN_PROVISIONERS: ReadonlyMap<string, Reach> = new Map([
  ["ebs.csi.aws.com", "zone"],
  ["ebs.csi.eks.amazonaws.com", "zone"],
  ["kubernetes.io/aws-ebs", "zone"],
  ["pd.csi.storage.gke.io", "zone"],
  ["kubernetes.io/gce-pd", "zone"],
  ["disk.csi.azure.com", "zone"],
  ["kubernetes.io/azure-disk", "zone"],
  ["efs.csi.aws.com", "anywhere"],
  ["filestore.csi.storage.gke.io", "anywhere"],
  ["file.csi.azure.com", "anywhere"],
  ["kubernetes.io/azure-file", "anywhere"],
  ["rancher.io/local-path", "node"],
  ["k8s.io/minikube-hostpath", "anywhere"],
  ["docker.io/hostpath", "anywhere"],
]);

/** The empty name stands for no class. */
export function classNameOf({ metadata, spec }: PersistentVolume | PersistentVolumeClaim): string {
  return metadata.annotations?.[ANNOTATIONS.legacyStorageClass] ?? spec.storageClassName ?? "";
}

/** The claim behind one of a pod's volumes, if it has one. A generic ephemeral volume's claim is named after both. */
export function claimNameOf(pod: Pod, { name, persistentVolumeClaim, ephemeral }: Volume): string | undefined {
  return ephemeral ? `${pod.metadata.name}-${name}` : persistentVolumeClaim?.claimName;
}

export function claimNamesOf(pod: Pod): string[] {
  return pod.spec.volumes?.flatMap((volume) => claimNameOf(pod, volume) ?? []) ?? [];
}

/** Whether the binding is complete. A claim that only names a volume is not bound yet. */
export function isBound({ metadata, spec, status }: PersistentVolumeClaim): boolean {
  const completed = metadata.annotations?.[ANNOTATIONS.bindCompleted] !== undefined;
  return Boolean(spec.volumeName) && (completed || status.phase === "Bound");
}

export function waitsForConsumer(storageClass: StorageClass | undefined): boolean {
  return storageClass?.volumeBindingMode === "WaitForFirstConsumer";
}

/** Whether a volume's `claimRef` names this claim, and not an earlier one of the same name. */
export function isReservedFor({ spec: { claimRef } }: PersistentVolume, { metadata }: PersistentVolumeClaim): boolean {
  return (
    claimRef?.name === metadata.name &&
    claimRef.namespace === metadata.namespace &&
    (!claimRef.uid || claimRef.uid === metadata.uid)
  );
}

/** The volume, set aside for a claim. Once that is stored, the binder completes the binding. */
export function reservedFor(volume: PersistentVolume, claim: PersistentVolumeClaim): PersistentVolume {
  const { name, namespace, uid, resourceVersion } = claim.metadata;
  if (volume.spec.claimRef?.uid === uid) return volume;
  const claimRef = { kind: claim.kind, namespace, name, uid, apiVersion: claim.apiVersion, resourceVersion };
  const reserved = { ...volume, spec: { ...volume.spec, claimRef } };
  if (isReservedFor(volume, claim)) return reserved;
  return withMetadata(reserved, {
    annotations: { ...volume.metadata.annotations, [ANNOTATIONS.boundByController]: "yes" },
  });
}

export function isReachableFrom({ spec }: PersistentVolume, node: Node): boolean {
  return !spec.nodeAffinity?.required || matchesNodeSelector(spec.nodeAffinity.required, node);
}

const sizeOf = ({ spec }: PersistentVolume): string => spec.capacity?.storage ?? "0";

/** Why a volume cannot hold what a claim asks for, in upstream's words. Classes, selectors and reservations aside. */
export function shortfallOf(volume: PersistentVolume, { spec }: PersistentVolumeClaim): string | undefined {
  const offered = volume.spec;
  if (isDeleting(volume)) return `the volume is marked for deletion "${volume.metadata.name}"`;
  if (compareQuantities(sizeOf(volume), spec.resources?.requests?.storage ?? "0") < 0) {
    return "requested PV is too small";
  }
  if ((offered.volumeAttributesClassName ?? "") !== (spec.volumeAttributesClassName ?? "")) {
    return "volumeAttributesClassName does not match";
  }
  if ((offered.volumeMode ?? "Filesystem") !== (spec.volumeMode ?? "Filesystem")) return "incompatible volumeMode";
  if (spec.accessModes?.some((mode) => !offered.accessModes?.includes(mode))) return "incompatible accessMode";
  return undefined;
}

/** Whether a volume is free, and of the class, labels, size and modes that a claim asks for. */
function canServe(volume: PersistentVolume, claim: PersistentVolumeClaim): boolean {
  return (
    !volume.spec.claimRef &&
    volume.status.phase === "Available" &&
    classNameOf(volume) === classNameOf(claim) &&
    (!claim.spec.selector || matches(selectorOf(claim.spec.selector), volume.metadata.labels)) &&
    shortfallOf(volume, claim) === undefined
  );
}

/**
 * The volume that a claim gets: one reserved for it, or else the smallest that can serve it.
 * With a node, only a volume that can be used there.
 */
export function bestVolumeFor(
  claim: PersistentVolumeClaim,
  volumes: Iterable<PersistentVolume>,
  node?: Node,
): PersistentVolume | undefined {
  let best: PersistentVolume | undefined;
  for (const volume of volumes) {
    const reserved = isReservedFor(volume, claim) && shortfallOf(volume, claim) === undefined;
    if (!reserved && !canServe(volume, claim)) continue;
    const reachable = !node || isReachableFrom(volume, node);
    if (reserved) return reachable ? volume : undefined;
    if (reachable && (!best || compareFit(volume, best, node !== undefined) < 0)) best = volume;
  }
  return best;
}

/** The binder spends volumes with fewer access modes first; the scheduler looks at size alone. */
function compareFit(a: PersistentVolume, b: PersistentVolume, bySizeAlone: boolean): number {
  const modes = bySizeAlone ? 0 : (a.spec.accessModes?.length ?? 0) - (b.spec.accessModes?.length ?? 0);
  return modes || compareQuantities(sizeOf(a), sizeOf(b)) || compareText(a.metadata.name, b.metadata.name);
}

/**
 * The reach of the volumes that Berth makes for a class, or nothing when it makes none and the claims wait.
 * `hasDriver` says whether a CSIDriver bears the provisioner's name.
 */
export function provisionedReach(
  { provisioner }: Pick<StorageClass, "provisioner">,
  hasDriver: boolean,
): Reach | undefined {
  return WELL_KNOWN_PROVISIONERS.get(provisioner) ?? (hasDriver ? "zone" : undefined);
}

/** Whether a class's `allowedTopologies` let it make a volume for a node. */
export function allowsTopologyOf({ allowedTopologies }: StorageClass, { metadata: { labels } }: Node): boolean {
  if (!allowedTopologies?.length) return true;
  return allowedTopologies.some(
    ({ matchLabelExpressions: wanted = [] }) =>
      wanted.length > 0 && wanted.every(({ key, values }) => values.some((value) => value === labelValue(labels, key))),
  );
}
