// The claims that pods bring with them, and the claims that pods keep alive.
import { attempt } from "../../api/errors.ts";
import { PersistentVolumeClaims, Pods } from "../../api/generated/resources.ts";
import type { Pod, Volume } from "../../api/generated/types.ts";
import { controlledBy, controllerOf, hasFinalizer, isDeleting, keyOf, withoutFinalizer } from "../../api/object.ts";
import { isStarted } from "../../api/simulation.ts";
import { claimNameOf } from "../../api/volumes.ts";
import { FINALIZERS } from "../../api/well-known.ts";
import { type Context, type Controller, on, reconciling } from "../controller.ts";
import { claimKeysOf, podsByClaim } from "./lookups.ts";

const isEphemeral = ({ ephemeral }: Volume): boolean => ephemeral !== undefined;

/** Makes the claim of each generic ephemeral volume. The pod owns it, so it goes when the pod does. */
export const EPHEMERAL_CLAIMS: Controller = {
  name: "ephemeral-claims",
  triggers: [
    on(Pods, (before, pod, wake) => {
      if (!before && pod && pod.spec.volumes?.some(isEphemeral) && !isStarted(pod)) wake(keyOf(pod.metadata));
    }),
    on(PersistentVolumeClaims, (before, after, wake, { store }) => {
      if (before && !after)
        for (const pod of store.lookup(podsByClaim, keyOf(before.metadata))) wake(keyOf(pod.metadata));
    }),
  ],
  reconcile: reconciling(Pods, (pod, context) => {
    if (isDeleting(pod)) return;
    for (const volume of pod.spec.volumes?.filter(isEphemeral) ?? []) {
      const outcome = attempt(() => ensureClaim(pod, volume, context));
      if (!outcome) continue;
      const message = `ephemeral volume ${volume.name}: ${typeof outcome === "string" ? outcome : outcome.message}`;
      context.events.record(pod, { type: "Warning", reason: "FailedBinding", message, source: "ephemeral_volume" });
      if (typeof outcome !== "string") throw outcome;
    }
  }),
};

/** Returns what is in the way, if a claim of another owner is. */
function ensureClaim(pod: Pod, volume: Volume, { store, api }: Context): string | undefined {
  const template = volume.ephemeral?.volumeClaimTemplate;
  const name = { namespace: pod.metadata.namespace, name: claimNameOf(pod, volume) ?? "" };
  const existing = store.get(PersistentVolumeClaims, name);
  if (existing && controllerOf(existing)?.uid !== pod.metadata.uid) {
    return `PVC ${keyOf(name)} was not created for pod ${keyOf(pod.metadata)} (pod is not owner)`;
  }
  if (existing || !template) return undefined;
  const { labels, annotations } = template.metadata ?? {};
  const metadata = { ...name, labels, annotations, ownerReferences: [controlledBy(pod)] };
  api.create(PersistentVolumeClaims, { metadata, spec: template.spec });
  return undefined;
}

/** A pod that has only its finalizers left needs no volume. Its own claim may be what it waits for. */
const needsVolumes = ({ spec, metadata }: Pod): boolean =>
  Boolean(spec.nodeName) && metadata.deletionGracePeriodSeconds !== 0;

/** Lets a deleted claim go once no pod on a node uses it. */
export const CLAIM_PROTECTION: Controller = {
  name: "claim-protection",
  triggers: [
    on(PersistentVolumeClaims, (_, claim, wake) => claim && isDeleting(claim) && wake(keyOf(claim.metadata))),
    on(Pods, (before, after, wake, { store }) => {
      if (!before || (after && !isDeleting(after)) || store.count(PersistentVolumeClaims) === 0) return;
      for (const key of claimKeysOf(before)) wake(key);
    }),
  ],
  reconcile: reconciling(PersistentVolumeClaims, (claim, { store, api }) => {
    if (!isDeleting(claim) || !hasFinalizer(claim, FINALIZERS.claimProtection)) return;
    if (store.lookup(podsByClaim, keyOf(claim.metadata)).some(needsVolumes)) return;
    api.write(PersistentVolumeClaims, withoutFinalizer(claim, FINALIZERS.claimProtection));
  }),
};
