// Stands in for the storage drivers: it makes a volume object where the real one would make a disk.
import { CSIDrivers, Nodes, PersistentVolumes } from "../../api/generated/resources.ts";
import type {
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
  VolumeNodeAffinity,
} from "../../api/generated/types.ts";
import { labelValue } from "../../api/selector.ts";
import { allowsTopologyOf, provisionedReach, type Reach } from "../../api/volumes.ts";
import { ANNOTATIONS, LABELS } from "../../api/well-known.ts";
import { distinct } from "../../base/collections.ts";
import type { Store } from "../../store/store.ts";
import type { Context } from "../controller.ts";

export const PROVISIONED_BY = "pv.kubernetes.io/provisioned-by";

/** Nothing when Berth does not stand in for that provisioner. */
export function reachOf(store: Store, provisioner: string): Reach | undefined {
  return provisionedReach({ provisioner }, store.get(CSIDrivers, { name: provisioner }) !== undefined);
}

/** Makes a claim's volume, or says why it cannot. */
export function provision(
  claim: PersistentVolumeClaim,
  storageClass: StorageClass,
  reach: Reach,
  context: Context,
): PersistentVolume | string {
  const { namespace, name, uid, resourceVersion } = claim.metadata;
  const { accessModes, volumeMode, volumeAttributesClassName, resources, selector } = claim.spec;
  const { provisioner, reclaimPolicy = "Delete", mountOptions } = storageClass;
  if (selector) return "claim Selector is not supported";
  const node = reach === "anywhere" ? undefined : nodeFor(claim, storageClass, context);
  if (reach !== "anywhere" && !node) return "error generating accessibility requirements: no available topology found";
  const volumeName = `pvc-${uid}`;
  const isDriver = !provisioner.includes("/");
  return context.api.create(PersistentVolumes, {
    metadata: { name: volumeName, annotations: { [PROVISIONED_BY]: provisioner } },
    spec: {
      capacity: { storage: resources?.requests?.storage ?? "0" },
      ...(isDriver
        ? { csi: { driver: provisioner, volumeHandle: volumeName } }
        : { hostPath: { path: `/var/lib/berth/${volumeName}` } }),
      accessModes,
      claimRef: { kind: claim.kind, namespace, name, uid, apiVersion: claim.apiVersion, resourceVersion },
      persistentVolumeReclaimPolicy: reclaimPolicy,
      storageClassName: storageClass.metadata.name,
      mountOptions,
      volumeMode,
      nodeAffinity: node && affinityTo(node, storageClass, reach),
      volumeAttributesClassName,
    },
  });
}

/** The node that the scheduler chose; or, for a class that does not wait for that, any that the class allows. */
function nodeFor(
  claim: PersistentVolumeClaim,
  storageClass: StorageClass,
  { store, random }: Context,
): Node | undefined {
  const chosen = claim.metadata.annotations?.[ANNOTATIONS.selectedNode];
  if (chosen) return store.get(Nodes, { name: chosen });
  const allowed = store.list(Nodes).filter((node) => allowsTopologyOf(storageClass, node));
  return allowed[random.below(allowed.length)];
}

function affinityTo(
  { metadata }: Node,
  { allowedTopologies = [] }: StorageClass,
  reach: Reach,
): VolumeNodeAffinity | undefined {
  const restricted = allowedTopologies.flatMap(({ matchLabelExpressions = [] }) =>
    matchLabelExpressions.map(({ key }) => key),
  );
  const matchExpressions = distinct([reach === "node" ? LABELS.hostname : LABELS.zone, ...restricted]).flatMap(
    (key) => {
      const value = labelValue(metadata.labels, key);
      return value === undefined ? [] : [{ key, operator: "In" as const, values: [value] }];
    },
  );
  return matchExpressions.length > 0 ? { required: { nodeSelectorTerms: [{ matchExpressions }] } } : undefined;
}
