import { badRequest } from "../api/errors.ts";
import type { KubeObject } from "../api/object.ts";
import { matches } from "../api/selector.ts";
import type { Kind } from "../kinds/kind.ts";
import { type FieldRequirement, parseFieldSelector, parseLabelSelector } from "./parse-selector.ts";
import type { Query, Target } from "./request-info.ts";
import { fromStored } from "./versions.ts";

/** The part of a collection that a list, a watch or a deletion is about. */
export interface Selection {
  readonly kind: Kind;
  readonly namespace: string | undefined;
  /** The only name that it can hold, if there is such a one. */
  readonly name: string | undefined;
  readonly hasSelector: boolean;
  /** Equal for equal selections. */
  readonly key: string;
  holds(stored: KubeObject): boolean;
}

type FieldReader = (object: KubeObject) => string;

const COMMON_FIELDS: Readonly<Record<string, FieldReader>> = {
  "metadata.name": ({ metadata }) => metadata.name,
  "metadata.namespace": ({ metadata }) => metadata.namespace ?? "",
};

export function selectionOf(kind: Kind, target: Target, query: Query): Selection {
  const [labelText, fieldText] = [query.get("labelSelector") ?? "", query.get("fieldSelector") ?? ""];
  const labels = parseLabelSelector(labelText);
  const requirements = parseFieldSelector(fieldText);
  const fields = requirements.map(({ field, value, equals }) => ({ value, equals, read: readerOf(kind, field) }));
  const namespace = kind.resource.namespaced ? target.namespace : undefined;
  const name = target.name ?? nameIn(requirements);
  return {
    kind,
    namespace,
    name,
    hasSelector: labels.length + fields.length > 0,
    key: JSON.stringify([target.apiVersion, target.plural, namespace, name, labelText, fieldText]),
    holds(stored) {
      const { metadata } = stored;
      if ((namespace && metadata.namespace !== namespace) || (name && metadata.name !== name)) return false;
      for (const { read, value, equals } of fields) {
        if ((read(fromStored(kind, stored)) === value) !== equals) return false;
      }
      return matches(labels, metadata.labels);
    },
  };
}

/** The name that a field selector asks for. RBAC takes such a list for a request about that one object. */
export function nameIn(requirements: readonly FieldRequirement[]): string | undefined {
  return requirements.find(({ field, equals }) => equals && field === "metadata.name")?.value;
}

function readerOf({ fields, resource }: Kind, field: string): FieldReader {
  const readers = { ...COMMON_FIELDS, ...fields };
  const read = Object.hasOwn(readers, field) && readers[field];
  if (read) return read;
  if (fields || !resource.schema) throw badRequest(`field label not supported: ${field}`);
  throw badRequest(
    `${JSON.stringify(field)} is not a known field selector: only "metadata.name", "metadata.namespace"`,
  );
}
