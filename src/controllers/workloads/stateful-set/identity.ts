// What makes a StatefulSet's pod the same pod each time: its name, its host name and its claims.
import type { PersistentVolumeClaim, Pod, PodTemplateSpec, StatefulSet } from "../../../api/generated/types.ts";
import type { Draft } from "../../../api/object.ts";
import { LABELS } from "../../../api/well-known.ts";
import { podFrom } from "../template.ts";

/** The ordinals that a set wants: from `start` up to, but without, `end`. */
export function ordinalsOf({ spec }: StatefulSet): { start: number; end: number } {
  const start = spec.ordinals?.start ?? 0;
  return { start, end: start + (spec.replicas ?? 1) };
}

export const podNameAt = (set: StatefulSet, ordinal: number): string => `${set.metadata.name}-${ordinal}`;

/** The claims of the pod at an ordinal, each with the name of the volume that mounts it. */
export function claimsAt(
  set: StatefulSet,
  ordinal: number,
): { volume: string; name: string; draft: Draft<PersistentVolumeClaim> }[] {
  return (set.spec.volumeClaimTemplates ?? []).map(({ metadata, spec }) => {
    const name = `${metadata.name}-${podNameAt(set, ordinal)}`;
    const { annotations, finalizers } = metadata;
    const labels = { ...metadata.labels, ...set.spec.selector.matchLabels };
    const draft = { metadata: { name, namespace: set.metadata.namespace, labels, annotations, finalizers }, spec };
    return { volume: metadata.name, name, draft };
  });
}

export function statefulPod(
  set: StatefulSet,
  ordinal: number,
  template: PodTemplateSpec,
  revision: string,
): Draft<Pod> {
  const { metadata, spec } = podFrom(template, set);
  const name = podNameAt(set, ordinal);
  const labels = {
    ...metadata.labels,
    "apps.kubernetes.io/pod-index": `${ordinal}`,
    [LABELS.revisionHash]: revision,
    "statefulset.kubernetes.io/pod-name": name,
  };
  const claimed = claimsAt(set, ordinal).map((claim) => ({
    name: claim.volume,
    persistentVolumeClaim: { claimName: claim.name },
  }));
  const others = spec.volumes?.filter((volume) => !claimed.some((each) => each.name === volume.name)) ?? [];
  const volumes = claimed.length > 0 ? [...claimed, ...others] : spec.volumes;
  return {
    metadata: { ...metadata, name, labels },
    spec: { ...spec, ...(volumes && { volumes }), hostname: name, subdomain: set.spec.serviceName || undefined },
  };
}
