import type { Volume } from "../../api/generated/types.ts";
import { keyOf } from "../../api/object.ts";
import { claimNamesOf } from "../../api/volumes.ts";
import type { ReasonOf } from "../reasons.ts";
import type { Failure, Rule, Subject } from "../rule.ts";
import { disksOf, type Resident } from "../state/resident.ts";
import { mountsOf } from "./claims.ts";

const DISK_TAKEN: Failure = { texts: ["node(s) had no available disk"], evictable: true };
const CLAIM_TAKEN: Failure = {
  texts: [
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod",
  ],
  evictable: true,
};

/** Disks that two pods cannot share: an inline disk on one node, and a ReadWriteOncePod claim anywhere. */
export const volumeConflicts: Rule = {
  name: "VolumeRestrictions",
  filter(subject) {
    const { pod, store, fleet } = subject;
    const inline = disksOf(pod.spec).filter(
      ({ persistentVolumeClaim, ephemeral }) => !persistentVolumeClaim && !ephemeral,
    );
    const exclusive = mountsOf(store, pod).filter(({ claim }) => claim?.spec.accessModes?.includes("ReadWriteOncePod"));
    if (inline.length + exclusive.length === 0) return undefined;
    // As upstream has it, removing one user frees a claim that several were forced to share.
    const freed = new Set<string>();
    const reasons = (row: number): ReasonOf<"disk-conflict" | "claim-in-use">[] => [
      ...inline.flatMap((volume) => {
        const holder = [...fleet.holders.at(row)].find(({ disks }) => disks.some((held) => clash(volume, held)));
        return holder ? [{ rule: "disk-conflict", volume: volume.name, blocker: holder.pod.metadata } as const] : [];
      }),
      ...exclusive.flatMap(({ name }) => {
        const user = freed.has(name) ? undefined : userOf(subject, name, row);
        return user ? [{ rule: "claim-in-use", claim: name, blocker: user.pod.metadata } as const] : [];
      }),
    ];
    return {
      scope: "node",
      reasons,
      onTrialMove({ pod: moved }, delta) {
        if (moved.metadata.namespace !== pod.metadata.namespace) return;
        for (const name of claimNamesOf(moved)) freed[delta < 0 ? "add" : "delete"](name);
      },
      failure(row) {
        const [first] = reasons(row);
        return first && (first.rule === "disk-conflict" ? DISK_TAKEN : CLAIM_TAKEN);
      },
    };
  },
};

/** On the node itself the holders are asked, since they include the nominees of a what-if. */
function userOf({ pod, fleet }: Subject, name: string, row: number): Resident | undefined {
  const { namespace } = pod.metadata;
  for (const user of fleet.census.usersOf(keyOf({ namespace, name }))) {
    if (user.row !== row && fleet.table.nodes[user.row]) return user;
  }
  for (const holder of fleet.holders.at(row)) {
    if (holder.pod.metadata.namespace === namespace && claimNamesOf(holder.pod).includes(name)) return holder;
  }
  return undefined;
}

function clash(a: Volume, b: Volume): boolean {
  if (a.awsElasticBlockStore) return a.awsElasticBlockStore.volumeID === b.awsElasticBlockStore?.volumeID;
  if ([a, b].every(({ gcePersistentDisk, iscsi, rbd }) => (gcePersistentDisk ?? iscsi ?? rbd)?.readOnly)) return false;
  if (a.gcePersistentDisk) return a.gcePersistentDisk.pdName === b.gcePersistentDisk?.pdName;
  if (a.iscsi) return a.iscsi.iqn === b.iscsi?.iqn;
  if (!a.rbd || !b.rbd || a.rbd.pool !== b.rbd.pool || a.rbd.image !== b.rbd.image) return false;
  return a.rbd.monitors.some((monitor) => b.rbd?.monitors.includes(monitor));
}
