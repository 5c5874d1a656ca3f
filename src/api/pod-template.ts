import { type JsonPath, valueAt } from "../base/json.ts";
import type { PodTemplateSpec } from "./generated/types.ts";
import type { KubeObject } from "./object.ts";
import { groupOf } from "./resource.ts";

const IN_SPEC = ["spec", "template"];

const TEMPLATE_PATHS: ReadonlyMap<string, JsonPath> = new Map([
  ["/Pod", []],
  ["/PodTemplate", ["template"]],
  ["/ReplicationController", IN_SPEC],
  ["apps/ReplicaSet", IN_SPEC],
  ["apps/Deployment", IN_SPEC],
  ["apps/StatefulSet", IN_SPEC],
  ["apps/DaemonSet", IN_SPEC],
  ["batch/Job", IN_SPEC],
  ["batch/CronJob", ["spec", "jobTemplate", ...IN_SPEC]],
]);

/** Where an object of a built-in kind describes its pods. A Pod is its own template. */
export function templatePathOf({ apiVersion, kind }: Pick<KubeObject, "apiVersion" | "kind">): JsonPath | undefined {
  return TEMPLATE_PATHS.get(`${groupOf(apiVersion)}/${kind}`);
}

export function templateOf(object: KubeObject): PodTemplateSpec | undefined {
  const path = templatePathOf(object);
  return path && (valueAt(object, path) as PodTemplateSpec | undefined);
}
