import type { Pod } from "../../api/generated/types.ts";
import { readObject } from "../../apiserver/read-object.ts";
import { isJsonObject, type JsonObject, jsonEqual } from "../../base/json.ts";
import type { Kind } from "../../kinds/kind.ts";

const PARTS = ["metadata", "spec", "status"] as const;

/**
 * Makes a reader for the pods of a dump, where replicas follow each other. A field that equals the one of the pod before
 * is not decoded again, but shared with it: that saves most of the work, and lets every cache by identity hit.
 */
export function siblingReader(kind: Kind<Pod>): (json: JsonObject) => Pod {
  let last: { json: JsonObject; pod: JsonObject } = { json: {}, pod: {} };
  return (json) => {
    const news: Record<string, unknown> = { ...json };
    const shared = PARTS.map((part) => {
      const [given, before, decoded] = [json[part], last.json[part], last.pod[part]];
      const same: Record<string, unknown> = {};
      if (!isJsonObject(given) || !isJsonObject(before) || !isJsonObject(decoded)) return same;
      const changed: Record<string, unknown> = {};
      for (const key in given) {
        if (Object.hasOwn(decoded, key) && jsonEqual(given[key], before[key])) same[key] = decoded[key];
        else changed[key] = given[key];
      }
      news[part] = changed;
      return same;
    });
    const pod = readObject(kind, news).value;
    for (const [at, part] of PARTS.entries()) Object.assign(pod[part], shared[at]);
    last = { json, pod: { ...pod } };
    return pod;
  };
}
