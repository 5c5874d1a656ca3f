import type { Pod } from "../../api/generated/types.ts";
import { controllerOf, isDeleting, keyOf } from "../../api/object.ts";
import { classNameOf, isBound, isReachableFrom, waitsForConsumer } from "../../api/volumes.ts";
import { distinct, entryOf } from "../../base/collections.ts";
import type { ClaimProblem, Reason } from "../reasons.ts";
import type { Failure, Rule } from "../rule.ts";
import { type Mount, mountsOf } from "./claims.ts";
import { labelKeysOfTerms } from "./node-affinity.ts";
import { VolumeSupply } from "./volume-supply.ts";

/** Each bound volume must be usable on the node, and each claim that waits for a consumer must get one there. */
export const volumeBinding: Rule = {
  name: "VolumeBinding",
  filter({ pod, store, fleet: { table } }) {
    const mounts = mountsOf(store, pod);
    if (mounts.length === 0) return undefined;
    const flaws = mounts.flatMap((mount) => flawOf(mount, pod) ?? []).sort((a, b) => a.rank - b.rank);
    const sound = mounts.filter((mount) => !flawOf(mount, pod));
    const supply = new VolumeSupply(store, sound);
    const failures = new Map<string, Failure>();
    function reasons(row: number): Reason[] {
      const node = table.at(row);
      const unreachable = sound.flatMap(({ name: claim, volume }): Reason[] => {
        const wanted = volume?.spec.nodeAffinity?.required;
        if (!wanted || isReachableFrom(volume, node)) return [];
        return [{ rule: "volume-affinity", claim, volume: volume.metadata.name, wanted }];
      });
      return [...flaws.map(({ reason }) => reason), ...unreachable, ...supply.on(node).reasons];
    }
    return {
      scope: "labels",
      labelKeys: [
        ...sound.flatMap(({ volume }) => labelKeysOfTerms(volume?.spec.nodeAffinity?.required?.nodeSelectorTerms)),
        ...supply.labelKeys,
      ],
      refusal: flaws[0]?.text,
      reasons,
      failure(row) {
        const found = reasons(row);
        // Upstream gives up at the first claim that gets no volume.
        const named = [found.find(({ rule }) => rule !== "no-volume"), found.find(({ rule }) => rule === "no-volume")];
        const texts = distinct(named.flatMap((reason) => (reason ? textOf(reason) : [])));
        return found.length === 0 ? undefined : entryOf(failures, texts.join(), () => ({ texts, evictable: false }));
      },
    };
  },
};

function textOf(reason: Reason): string {
  if (reason.rule !== "no-volume") return "node(s) didn't match PersistentVolume's node affinity";
  return reason.cause === "capacity"
    ? "node(s) did not have enough free storage"
    : "node(s) didn't find available persistent volumes to bind";
}

interface Flaw {
  readonly reason: Reason;
  readonly text: string;
  /** Upstream names the flaw of lowest rank. */
  readonly rank: number;
}

function flawOf({ name, ephemeral, claim, volume, storageClass }: Mount, pod: Pod): Flaw | undefined {
  const flaw = (rank: number, problem: ClaimProblem, text: string): Flaw => {
    const className = (claim && classNameOf(claim)) || undefined;
    return { rank, text, reason: { rule: "claim", claim: name, problem, storageClass: className } };
  };
  const subject = `persistentvolumeclaim "${name}"`;
  if (!claim && ephemeral)
    return flaw(1, "missing", `waiting for ephemeral volume controller to create the ${subject}`);
  if (!claim) return flaw(0, "missing", `${subject} not found`);
  const volumeText = `persistentvolume "${claim.spec.volumeName ?? ""}"`;
  if (claim.status.phase === "Lost") return flaw(1, "lost", `${subject} bound to non-existent ${volumeText}`);
  if (isDeleting(claim)) return flaw(1, "deleting", `${subject} is being deleted`);
  if (ephemeral && controllerOf(claim)?.uid !== pod.metadata.uid) {
    const text = `PVC ${keyOf(claim.metadata)} was not created for pod ${keyOf(pod.metadata)} (pod is not owner)`;
    return flaw(1, "foreign", text);
  }
  if (isBound(claim)) return volume ? undefined : flaw(3, "lost", `${volumeText} not found`);
  if (waitsForConsumer(storageClass) && !claim.spec.volumeName) return undefined;
  return flaw(2, "unbound", "pod has unbound immediate PersistentVolumeClaims");
}
