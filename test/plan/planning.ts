import { changesOf } from "../../src/analysis/findings/finding.ts";
import { patched } from "../../src/analysis/fixes/edits.ts";
import { idOf } from "../../src/analysis/plan/object-id.ts";
import { plan } from "../../src/analysis/plan/plan.ts";
import { documentOf } from "../../src/cluster/document.ts";
import { START } from "../support/cluster.ts";

export const asJson = (value) => JSON.parse(JSON.stringify(value));

export const documentsOf = (objects) =>
  objects.map((json) => documentOf(asJson(json), { type: "file", name: "app.yaml" }));

export function planOf(objects, { base = [], seed = undefined, ...options } = {}) {
  return plan({ documents: documentsOf(objects), base: documentsOf(base), options: { now: START, seed } }, options);
}

/** The objects as a user would have them after making a fix. */
export function withFix(objects, fix) {
  return changesOf(fix).reduce((all, { object, patch }) => {
    const at = all.findLastIndex(({ kind, metadata }) =>
      [idOf(kind, metadata), idOf(kind, { namespace: "default", ...metadata })].includes(object),
    );
    return at < 0 ? all.concat(patched({}, patch)) : all.with(at, patched(all[at], patch));
  }, asJson(objects));
}
