import { jsonEqual, valueAt } from "../../../base/json.ts";
import { placeOf } from "../../../cluster/document.ts";
import type { Rule } from "../rule.ts";

export const duplicateObject: Rule = {
  name: "duplicate-object",
  severity: "warning",
  description: "Two different manifests describe the same object, so the later overrides the earlier.",
  ofManifest({ json }, object, scene) {
    const first = scene.overridden.get(object);
    if (!first || first.json.apiVersion !== json.apiVersion || !scene.isManifest(object)) return undefined;
    const isEditedDump = valueAt(first.json, ["metadata", "uid"]);
    if (isEditedDump || !valueAt(json, ["metadata", "name"]) || jsonEqual(first.json, json)) return undefined;
    const details = [`the manifest at ${placeOf(first)} has the same kind and name, and this one overrides it`];
    return { object, account: () => ({ path: ["metadata", "name"], headline: "it is defined twice", details }) };
  },
};
