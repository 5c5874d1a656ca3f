import { InvalidError } from "../../api/errors.ts";
import { type FieldError, invalid } from "../../api/field-error.ts";
import { type KubeObject, withMetadata } from "../../api/object.ts";
import { jsonEqual } from "../../base/json.ts";
import { memoize } from "../../base/memoize.ts";
import type { Kind } from "../../kinds/kind.ts";
import { readObject } from "../read-object.ts";
import { removedFields, writtenFields } from "./changes.ts";
import { union } from "./field-set.ts";
import {
  entryFor,
  isSameManager,
  type Manager,
  ownable,
  readManagers,
  tidy,
  type Writer,
  withoutFields,
} from "./managers.ts";
import { shapeOfKind } from "./shape.ts";

export type { Writer };

const LONGEST_MANAGER = 128;

/** Who a request writes as: the `fieldManager` that it names, or else the program in its User-Agent. */
export function managerName(fieldManager: string | undefined, userAgent = "", options = "PatchOptions"): string {
  if (!fieldManager) return userAgent.split("/", 1).join("").slice(0, LONGEST_MANAGER) || "unknown";
  const errors: FieldError[] = [];
  if (fieldManager.length > LONGEST_MANAGER) {
    errors.push({
      type: "FieldValueTooLong",
      field: "fieldManager",
      detail: `may not be more than ${LONGEST_MANAGER} bytes`,
    });
  }
  if (/\p{C}/u.test(fieldManager)) errors.push(invalid("fieldManager", fieldManager, "invalid character"));
  if (errors.length > 0) throw new InvalidError({ group: "meta.k8s.io", kind: options }, "", errors);
  return fieldManager;
}

/** What an object is compared with at its creation: the structs that are always there belong to nobody. */
export const blankOf: (kind: Kind) => KubeObject = memoize((kind) => {
  const { apiVersion, kind: name } = kind.resource;
  return readObject(kind, { apiVersion, kind: name, metadata: {} }).value;
});

/**
 * Gives an ordinary write its defaults and its `managedFields`. Such a write never conflicts: it takes what it changes.
 * An object that has no managers, as those that controllers make, gets none until it is applied to.
 */
export function trackUpdate<T extends KubeObject>(kind: Kind<T>, old: T | undefined, given: T, writer: Writer): T {
  const object = kind.defaults?.(given) ?? given;
  const managers = managersBefore(old, object, writer);
  if (old && managers.length === 0) return withMetadata(object, { managedFields: undefined });
  return withMetadata(object, { managedFields: tidy(afterUpdate(kind, managers, old, object, writer)) });
}

/** A client may rewrite the managers, or clear them with one empty entry. Most send back what they read, or nothing. */
function managersBefore(old: KubeObject | undefined, { metadata }: KubeObject, writer: Writer): readonly Manager[] {
  const sent = writer.subresource ? undefined : metadata.managedFields;
  if (jsonEqual(sent, [{}])) return [];
  const stored = old?.metadata.managedFields;
  return readManagers(jsonEqual(sent, stored) ? stored : sent) ?? readManagers(stored) ?? [];
}

export function afterUpdate(
  kind: Kind,
  managers: readonly Manager[],
  old: KubeObject | undefined,
  object: KubeObject,
  writer: Writer,
): readonly Manager[] {
  const shape = shapeOfKind(kind);
  const written = ownable(kind, writer, writtenFields(shape, old ?? blankOf(kind), object));
  const removed = old && ownable(kind, writer, removedFields(shape, old, object));
  const rest = withoutFields(managers, union(written, removed));
  if (!written) return rest;
  const entry = entryFor(kind, writer, "Update");
  const earlier = rest.find((each) => isSameManager(each, entry));
  return [...rest.filter((each) => each !== earlier), { ...entry, fieldsV1: union(earlier?.fieldsV1, written) }];
}
