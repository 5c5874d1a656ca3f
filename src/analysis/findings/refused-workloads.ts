import type { Labels } from "../../api/object.ts";
import { templatePathOf } from "../../api/pod-template.ts";
import { memoize } from "../../base/memoize.ts";
import type { Scene } from "../plan/scene.ts";
import type { ObjectId } from "./finding.ts";
import type { Root } from "./rule.ts";

/** Every label in a manifest, wherever it stands: the mistake may be just that. */
function labelsWithin(value: unknown, isInLabels = false): [string, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]): [string, string][] =>
    isInLabels && typeof inner !== "object"
      ? [[key, `${inner}`]]
      : labelsWithin(inner, isInLabels || /^(match)?labels?$|^selector$/i.test(key)),
  );
}

/** The workloads that the API refused, with the labels that their pods were likely to have. */
export const refusedWorkloads: (scene: Scene) => { id: ObjectId; namespace: string | undefined; labels: Labels[] }[] =
  memoize((scene) =>
    scene.refusals
      .filter(({ document, resource }) => !resource || templatePathOf(document.json))
      .map(({ document, namespace }) => {
        const found = labelsWithin(document.json);
        return {
          id: scene.idOf(document),
          namespace,
          labels: [found, found.toReversed()].map((entries) => Object.fromEntries(entries)),
        };
      }),
  );

export function refusedOfKind(scene: Scene, kind: string): Root[] {
  return scene.refusals.filter((each) => each.kind === kind).map(({ document }) => ({ object: scene.idOf(document) }));
}
