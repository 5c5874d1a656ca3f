import { PersistentVolumeClaims } from "../../../api/generated/resources.ts";
import type { PersistentVolumeClaim, Pod, StatefulSet } from "../../../api/generated/types.ts";
import { controlledBy, controllerOf, isDeleting, withMetadata } from "../../../api/object.ts";
import type { Pass } from "../pass.ts";
import { claimsAt, ordinalsOf, podNameAt } from "./identity.ts";

/** Makes the claims that an ordinal lacks, and returns whether a pod can now use them all. */
export function ensureClaims(pass: Pass<StatefulSet>, ordinal: number, pod?: Pod): boolean {
  const { owner, store, api } = pass;
  const { name: setName, namespace } = owner.metadata;
  const podName = podNameAt(owner, ordinal);
  return claimsAt(owner, ordinal).every(({ name, draft }) => {
    const claim = store.get(PersistentVolumeClaims, { namespace, name });
    if (claim) return !isDoomed(claim, podName, pod);
    const deed = `create Claim ${name}`;
    const failure = `${deed} for Pod ${podName} in StatefulSet ${setName} failed error`;
    if (!pass.request(() => api.create(PersistentVolumeClaims, draft), "FailedCreate", failure)) return false;
    pass.report("SuccessfulCreate", `${deed} Pod ${podName} in StatefulSet ${setName} success`);
    return true;
  });
}

/** Being deleted, or about to be collected along with an earlier pod of this name. */
function isDoomed(claim: PersistentVolumeClaim, podName: string, pod: Pod | undefined): boolean {
  const owner = controllerOf(claim);
  return isDeleting(claim) || (owner?.kind === "Pod" && owner.name === podName && owner.uid !== pod?.metadata.uid);
}

/** The retention policy works through owners: a claim that should go with the set, or with its pod, belongs to it. */
export function applyRetention({ owner: set, store, api }: Pass<StatefulSet>, ordinal: number, pod: Pod): void {
  const { whenDeleted, whenScaled } = set.spec.persistentVolumeClaimRetentionPolicy ?? {};
  const { start, end } = ordinalsOf(set);
  const isScaledAway = ordinal < start || ordinal >= end;
  const keeper = isScaledAway && whenScaled === "Delete" ? pod : whenDeleted === "Delete" ? set : undefined;
  for (const { name } of claimsAt(set, ordinal)) {
    const claim = store.get(PersistentVolumeClaims, { namespace: set.metadata.namespace, name });
    const owners =
      claim?.metadata.ownerReferences?.filter(({ uid }) => uid !== set.metadata.uid && uid !== pod.metadata.uid) ?? [];
    if (!claim || owners.some(({ controller }) => controller)) continue;
    if (keeper) owners.push(controlledBy(keeper));
    api.write(PersistentVolumeClaims, withMetadata(claim, { ownerReferences: owners.length > 0 ? owners : undefined }));
  }
}
