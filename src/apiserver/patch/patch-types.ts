import type { Resource } from "../../api/resource.ts";

export const PATCH_TYPES = {
  json: "application/json-patch+json",
  merge: "application/merge-patch+json",
  apply: "application/apply-patch+yaml",
  strategic: "application/strategic-merge-patch+json",
} as const;

/** A custom resource has no merge keys to go by. */
export function patchTypesOf({ schema }: Resource): string[] {
  return Object.values(PATCH_TYPES).filter((type) => schema || type !== PATCH_TYPES.strategic);
}
