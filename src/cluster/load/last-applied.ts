import type { ManagedFieldsEntry } from "../../api/generated/types.ts";
import type { KubeObject } from "../../api/object.ts";
import { ANNOTATIONS } from "../../api/well-known.ts";
import { isJsonObject, type JsonObject } from "../../base/json.ts";

/** These send whole manifests, though the server records their writes as plain updates. */
const CLIENT_SIDE_APPLIERS = ["kubectl-client-side-apply", "helm"];

/**
 * The fields that the last manifest for an object had, so that the next one can remove them: from kubectl's annotation,
 * or else from the server's record of who set what.
 */
export function lastAppliedTo({ metadata }: KubeObject): unknown {
  return (
    parsed(metadata.annotations?.[ANNOTATIONS.lastApplied]) ?? skeletonOf(mainApplier(metadata.managedFields)?.fieldsV1)
  );
}

/** The entry of the tool that deploys an object. Controllers apply too, but only a few fields. */
export function mainApplier(entries: readonly ManagedFieldsEntry[] = []): ManagedFieldsEntry | undefined {
  const size = ({ fieldsV1 = {} }: ManagedFieldsEntry): number => JSON.stringify(fieldsV1).length;
  return entries
    .filter(({ subresource }) => !subresource)
    .filter(({ operation, manager = "" }) => operation === "Apply" || CLIENT_SIDE_APPLIERS.includes(manager))
    .sort((a, b) => size(b) - size(a))[0];
}

function parsed(text: string | undefined): unknown {
  try {
    return text && JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A set of managed fields as an object that has those fields and list items, without their values. */
function skeletonOf(fields: unknown): unknown {
  if (!isJsonObject(fields)) return undefined;
  const under = (prefix: string): [string, unknown][] =>
    Object.entries(fields).flatMap(([key, inner]) => (key.startsWith(prefix) ? [[key.slice(2), inner]] : []));
  const asObject = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
  const items = [
    ...under("k:").map(([keys, inner]) => ({ ...asObject(skeletonOf(inner)), ...asObject(parsed(keys)) })),
    ...under("v:").map(([value]) => parsed(value)),
  ];
  return items.length > 0 ? items : Object.fromEntries(under("f:").map(([key, inner]) => [key, skeletonOf(inner)]));
}
