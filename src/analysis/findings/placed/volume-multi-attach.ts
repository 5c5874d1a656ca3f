import { PersistentVolumeClaims, PersistentVolumes } from "../../../api/generated/resources.ts";
import { isActive } from "../../../api/pod-state.ts";
import { distinct } from "../../../base/collections.ts";
import { listed } from "../../../base/wording.ts";
import { podsByClaim } from "../../../controllers/volumes/lookups.ts";
import type { Store } from "../../../store/store.ts";
import { remedy } from "../../fixes/remedy.ts";
import { idOf } from "../../plan/object-id.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import type { Account, Diagnosis, Rule } from "../rule.ts";

/** Drivers of block devices. File shares ignore ReadWriteOnce. */
const DISK_DRIVERS = /ebs|pd\.|disk|cinder|rbd|longhorn/;

/** The workload's claims whose volume is a disk that attaches to one node at a time. */
export function singleNodeClaimsOf(store: Store, { spec, namespace }: Workload): string[] {
  return (spec.volumes ?? []).flatMap(({ persistentVolumeClaim }) => {
    const claim =
      persistentVolumeClaim && store.get(PersistentVolumeClaims, { namespace, name: persistentVolumeClaim.claimName });
    const volume = claim && store.get(PersistentVolumes, { name: claim.spec.volumeName ?? "" })?.spec;
    const isDisk = volume?.csi
      ? DISK_DRIVERS.test(volume.csi.driver)
      : volume?.awsElasticBlockStore || volume?.gcePersistentDisk || volume?.azureDisk;
    return claim && isDisk && volume?.accessModes?.every((mode) => mode === "ReadWriteOnce")
      ? [claim.metadata.name]
      : [];
  });
}

export const volumeMultiAttach: Rule = {
  name: "volume-multi-attach",
  severity: "error",
  description: "Pods on different nodes share a ReadWriteOnce disk, which attaches to only one.",
  ofWorkload(workload, { cluster: { store } }) {
    const { id, namespace, desired } = workload;
    return singleNodeClaimsOf(store, workload).flatMap((name): Diagnosis[] => {
      const users = store.lookup(podsByClaim, `${namespace}/${name}`).filter(isActive);
      const nodes = distinct(users.flatMap(({ spec }) => spec.nodeName ?? [])).sort();
      const account = (): Account => ({
        path: inSpec(workload, "volumes"),
        headline: "some of its pods never start",
        details: [
          `the claim ${name} is a ReadWriteOnce disk, and its pods land on ${listed(nodes)}: on all nodes but one they wait with a Multi-Attach error`,
        ],
        remedies:
          desired > 1
            ? [remedy("sacrifice", `Run 1 replica instead of ${desired}`, id, { set: ["spec", "replicas"], to: 1 })]
            : [],
      });
      return nodes.length > 1
        ? [{ object: id, cause: idOf(PersistentVolumeClaims.kind, { namespace, name }), account }]
        : [];
    });
  },
};
