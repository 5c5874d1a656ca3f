import { CSINodes, PersistentVolumes, VolumeAttachments } from "../../api/generated/resources.ts";
import type { PersistentVolumeSpec, Pod } from "../../api/generated/types.ts";
import { keyOf } from "../../api/object.ts";
import { countOf, groupBy } from "../../base/collections.ts";
import { index } from "../../store/indexes.ts";
import type { Store } from "../../store/store.ts";
import type { Reason } from "../reasons.ts";
import type { Failure, Rule, Subject } from "../rule.ts";
import { disksOf } from "../state/resident.ts";
import { mountsOf } from "./claims.ts";

const FULL: Failure = { texts: ["node(s) exceed max volume count"], evictable: true };

const EBS = "ebs.csi.aws.com";
const GCE = "pd.csi.storage.gke.io";
const AZURE = "disk.csi.azure.com";

/** The drivers that have taken over from built-in provisioners. */
const SUCCESSORS: ReadonlyMap<string, string> = new Map([
  ["kubernetes.io/aws-ebs", EBS],
  ["kubernetes.io/gce-pd", GCE],
  ["kubernetes.io/azure-disk", AZURE],
]);

interface Attachment {
  readonly driver: string;
  readonly handle: string;
}

const attachmentsByNode = index(VolumeAttachments, ({ spec }) => spec.nodeName);

/** A node's CSINode says how many volumes each driver can attach to it. */
export const attachLimits: Rule = {
  name: "NodeVolumeLimits",
  filter(subject) {
    const { pod, store, fleet } = subject;
    if (disksOf(pod.spec).length === 0 || store.count(CSINodes) === 0) return undefined;
    const wanted = [...groupBy(attachmentsOf(store, pod), ({ driver }) => driver)];
    if (wanted.length === 0) return undefined;
    function reasons(row: number): Reason[] {
      const { name } = fleet.table.at(row).metadata;
      const drivers = store.get(CSINodes, { name })?.spec.drivers;
      // A bound on what is attached, which spares most nodes the count.
      let most = store.countAt(attachmentsByNode, name);
      for (const { disks } of fleet.holders.at(row)) most += disks.length;
      return wanted.flatMap(([driver, attachments]) => {
        const limit = drivers?.find((each) => each.name === driver)?.allocatable?.count;
        if (limit === undefined || most + attachments.length <= limit) return [];
        const held = handlesOn(subject, row, driver);
        const added = countOf(new Set(attachments.map(({ handle }) => handle)), (handle) => !held.has(handle));
        if (added === 0 || held.size + added <= limit) return [];
        return [{ rule: "attach-limit", driver, wanted: added, attached: held.size, limit }];
      });
    }
    return { scope: "node", reasons, failure: (row) => (reasons(row).length > 0 ? FULL : undefined) };
  },
};

/** A volume counts until it is detached, which may be after its pod has gone. */
function handlesOn({ store, fleet }: Subject, row: number, driver: string): Set<string> {
  const mounted = [...fleet.holders.at(row)].flatMap(({ pod }) => attachmentsOf(store, pod));
  const attached = store.lookup(attachmentsByNode, fleet.table.at(row).metadata.name).flatMap(({ spec }) => {
    const volume = store.get(PersistentVolumes, { name: spec.source.persistentVolumeName ?? "" });
    return volume ? attachmentOf(volume.spec) : [];
  });
  return new Set([...mounted, ...attached].filter((each) => each.driver === driver).map(({ handle }) => handle));
}

/** A claim without a volume counts for the driver that will make one. */
function attachmentsOf(store: Store, pod: Pod): Attachment[] {
  const claimed = mountsOf(store, pod).flatMap(({ claim, volume, storageClass }) => {
    if (volume) return attachmentOf(volume.spec);
    if (!claim || !storageClass) return [];
    const { provisioner } = storageClass;
    return [{ driver: SUCCESSORS.get(provisioner) ?? provisioner, handle: `claim ${keyOf(claim.metadata)}` }];
  });
  const inline = disksOf(pod.spec).flatMap(({ awsElasticBlockStore, gcePersistentDisk }) =>
    attachmentOf({ awsElasticBlockStore, gcePersistentDisk }),
  );
  return [...claimed, ...inline];
}

function attachmentOf({ csi, awsElasticBlockStore, gcePersistentDisk, azureDisk }: PersistentVolumeSpec): Attachment[] {
  if (csi) return [{ driver: csi.driver, handle: csi.volumeHandle }];
  if (awsElasticBlockStore) return [{ driver: EBS, handle: awsElasticBlockStore.volumeID }];
  if (gcePersistentDisk) return [{ driver: GCE, handle: gcePersistentDisk.pdName }];
  return azureDisk ? [{ driver: AZURE, handle: azureDisk.diskURI }] : [];
}
