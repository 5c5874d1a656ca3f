import { CSIDrivers, CSIStorageCapacities, PersistentVolumes } from "../../api/generated/resources.ts";
import type {
  CSIStorageCapacity,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
} from "../../api/generated/types.ts";
import { keyOf } from "../../api/object.ts";
import { compareQuantities } from "../../api/quantity.ts";
import { matches, selectorOf } from "../../api/selector.ts";
import { allowsTopologyOf, bestVolumeFor, classNameOf, isBound, NO_PROVISIONER } from "../../api/volumes.ts";
import { ANNOTATIONS } from "../../api/well-known.ts";
import { memoize } from "../../base/memoize.ts";
import { index } from "../../store/indexes.ts";
import type { Store } from "../../store/store.ts";
import type { ReasonOf } from "../reasons.ts";
import { anchorOf, keysOfLabels } from "../state/label-keys.ts";
import { NODE_NAME } from "../state/node-table.ts";
import type { Mount } from "./claims.ts";
import { labelKeysOfTerms } from "./node-affinity.ts";

/** How a waiting claim gets a volume: by taking this one, or without one, by having one made. */
export interface Assignment {
  readonly claim: PersistentVolumeClaim;
  readonly volume: PersistentVolume | undefined;
}

interface Waiting {
  readonly claim: PersistentVolumeClaim;
  readonly storageClass: StorageClass;
  readonly selectedNode: string | undefined;
  /** The volumes whose `claimRef` names it. */
  readonly reserved: readonly PersistentVolume[];
  /** What the driver has published, if it tracks its capacity. */
  readonly capacities: readonly CSIStorageCapacity[] | undefined;
}

const termsOf = ({ spec }: PersistentVolume) => spec.nodeAffinity?.required?.nodeSelectorTerms;
const labelKeysOfVolume = memoize((volume: PersistentVolume) => labelKeysOfTerms(termsOf(volume)));

/**
 * A reserved volume stands under its claim. A free one stands under its class, and under its class with each node
 * label that may reach it, so that a node finds its own among thousands of local volumes.
 */
const volumesByUse = index(PersistentVolumes, (volume) => {
  const { claimRef } = volume.spec;
  if (claimRef) return `${claimRef.namespace}/${claimRef.name}`;
  const anchors = (termsOf(volume) ?? [{}]).flatMap(({ matchExpressions = [] }) => anchorOf(matchExpressions));
  return [classNameOf(volume), ...anchors.map((anchor) => `${classNameOf(volume)} ${anchor}`)];
});

const capacitiesByClass = index(CSIStorageCapacities, ({ storageClassName }) => storageClassName);

const sizeOf = ({ spec }: PersistentVolumeClaim): string => spec.resources?.requests?.storage ?? "0";

/** Where a pod's unbound claims can get volumes. */
export class VolumeSupply {
  readonly #store: Store;
  /** Smallest first, so that a small claim does not take the only volume that a large one could use. */
  readonly #waiting: readonly Waiting[];

  constructor(store: Store, mounts: readonly Mount[]) {
    this.#store = store;
    this.#waiting = mounts
      .flatMap(({ claim, storageClass }) => (claim && storageClass && !isBound(claim) ? [{ claim, storageClass }] : []))
      .sort((a, b) => compareQuantities(sizeOf(a.claim), sizeOf(b.claim)))
      .map(({ claim, storageClass }) => ({
        claim,
        storageClass,
        selectedNode: claim.metadata.annotations?.[ANNOTATIONS.selectedNode],
        reserved: store.lookup(volumesByUse, keyOf(claim.metadata)),
        capacities: store.get(CSIDrivers, { name: storageClass.provisioner })?.spec.storageCapacity
          ? store.lookup(capacitiesByClass, storageClass.metadata.name)
          : undefined,
      }));
  }

  /** The node labels on which `on` rests. */
  get labelKeys(): string[] {
    return this.#waiting.flatMap(({ storageClass, selectedNode, reserved, capacities = [] }) => [
      ...(selectedNode ? [NODE_NAME] : []),
      ...[...reserved, ...this.#store.lookup(volumesByUse, storageClass.metadata.name)].flatMap(labelKeysOfVolume),
      ...[
        ...(storageClass.allowedTopologies ?? []).flatMap(({ matchLabelExpressions = [] }) => matchLabelExpressions),
        ...capacities.flatMap(({ nodeTopology }) => selectorOf(nodeTopology)),
      ].map(({ key }) => key),
    ]);
  }

  on(node: Node): { assignments: Assignment[]; reasons: ReasonOf<"no-volume">[] } {
    const assignments: Assignment[] = [];
    const reasons: ReasonOf<"no-volume">[] = [];
    for (const waiting of this.#waiting) {
      const { claim, storageClass, selectedNode } = waiting;
      const volume = selectedNode ? undefined : this.#volumeFor(waiting, node, assignments);
      const cause = volume ? undefined : obstacleToProvisioning(waiting, node);
      if (!cause) assignments.push({ claim, volume });
      else {
        const reason = {
          rule: "no-volume",
          claim: claim.metadata.name,
          storageClass: storageClass.metadata.name,
        } as const;
        reasons[cause === "other-node" ? "unshift" : "push"]({ ...reason, cause });
      }
    }
    return { assignments, reasons };
  }

  #volumeFor({ claim, storageClass, reserved }: Waiting, node: Node, made: readonly Assignment[]) {
    const { name } = storageClass.metadata;
    if (reserved.length + this.#store.countAt(volumesByUse, name) === 0) return undefined;
    const free = keysOfLabels(node.metadata.labels)
      .flatMap((key) => this.#store.lookup(volumesByUse, `${name} ${key}`))
      .filter((volume) => !made.some((assignment) => assignment.volume === volume));
    return bestVolumeFor(claim, [...reserved, ...free], node);
  }
}

function obstacleToProvisioning(waiting: Waiting, node: Node): ReasonOf<"no-volume">["cause"] | undefined {
  const { claim, storageClass, selectedNode, capacities } = waiting;
  if (selectedNode && selectedNode !== node.metadata.name) return "other-node";
  if (storageClass.provisioner === NO_PROVISIONER) return "no-provisioner";
  if (!allowsTopologyOf(storageClass, node)) return "topology";
  const suffices = ({ capacity, maximumVolumeSize = capacity, nodeTopology }: CSIStorageCapacity): boolean =>
    matches(selectorOf(nodeTopology), node.metadata.labels) &&
    compareQuantities(maximumVolumeSize ?? "0", sizeOf(claim)) >= 0;
  return !capacities || capacities.some(suffices) ? undefined : "capacity";
}
