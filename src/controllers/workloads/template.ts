import type { Pod, PodTemplateSpec } from "../../api/generated/types.ts";
import { controlledBy, type Draft, type KubeObject } from "../../api/object.ts";
import { canonicalJson } from "../../base/json.ts";
import { memoizeWith } from "../../base/memoize.ts";
import { NAME_LETTERS } from "../../base/random.ts";

const draftOf = memoizeWith(
  (
    { metadata, spec }: PodTemplateSpec,
    apiVersion: string,
    kind: string,
    namespace: string,
    name: string,
    uid: string,
  ) => {
    const { labels, annotations, finalizers } = metadata;
    const ownerReferences = [controlledBy({ apiVersion, kind, metadata: { name, uid, creationTimestamp: "" } })];
    return {
      metadata: {
        generateName: `${name}-`,
        namespace,
        labels,
        ...(annotations && { annotations }),
        ownerReferences,
        ...(finalizers && { finalizers }),
      },
      spec,
    };
  },
);

/** The pod that a template gives. All pods of one owner get the same draft, and so share its branches. */
export function podFrom(template: PodTemplateSpec, { apiVersion, kind, metadata }: KubeObject): Draft<Pod> {
  return draftOf(template, apiVersion, kind, metadata.namespace ?? "default", metadata.name, metadata.uid);
}

/** The suffix that names a revision of a template. It has the look of upstream's, but not its value. */
export function templateHash(template: PodTemplateSpec, collisions = 0): string {
  const text = `${canonicalJson(template)}${collisions}`;
  let fnv = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) fnv = Math.imul(fnv ^ text.charCodeAt(at), 0x01000193);
  const digits = `${fnv >>> 0}`.padStart(8, "0");
  return digits.replace(/\d/g, (digit) => NAME_LETTERS.charAt(digit.charCodeAt(0) % NAME_LETTERS.length));
}

/** `name-hash`, with the name cut short where the whole would be too long. */
export function hashedName(name: string, hash: string): string {
  return `${name.slice(0, 252 - hash.length)}-${hash}`;
}
