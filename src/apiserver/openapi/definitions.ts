import { schemaNamed } from "../../api/schema.ts";
import type { Schema } from "../../api/schema-types.ts";
import { KUBERNETES_VERSION } from "../../api/well-known.ts";
import { mapValues } from "../../base/collections.ts";
import type { Kind } from "../../kinds/kind.ts";

export const INFO = { title: "Kubernetes", version: KUBERNETES_VERSION };

/** By type, then by field. The type's own description stands under the empty name. */
export type Descriptions = Readonly<Record<string, Readonly<Record<string, string>>>>;

export type Definition = Schema & { readonly description?: string | undefined };

/** Gives a reference the form that one version of OpenAPI wants. */
export type Refer = (name: string, siblings: Definition) => Definition;

const OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
/** A built-in type from which custom kinds borrow the descriptions of the fields that every object has. */
const ANY_OBJECT = "io.k8s.api.core.v1.ConfigMap";

/** `com.example.v1.Widget` for a custom kind. */
export function definitionNameOf({ schema, group, version, kind }: Kind["resource"]): string {
  return schema || [...group.split(".").reverse(), version, kind].join(".");
}

/** The types of these kinds and all that they refer to, as they are published. */
export function definitionsOf(
  kinds: readonly Kind[],
  descriptions: Descriptions,
  refer: Refer,
): Record<string, Definition> {
  const definitions: Record<string, Definition> = {};
  const needed = new Set(kinds.map(({ resource }) => resource.schema).filter(Boolean));
  const publish = (schema: Schema, texts: Descriptions[string] = {}, own = ""): Definition => {
    const { proto: _proto, byValue: _byValue, $ref, items, additionalProperties: values, properties, ...rest } = schema;
    const published = {
      description: Object.hasOwn(texts, own) ? texts[own] : undefined,
      ...rest,
      ...(items && { items: publish(items) }),
      ...(values !== undefined && { additionalProperties: typeof values === "object" ? publish(values) : values }),
      ...(properties && { properties: mapValues(properties, (field, name) => publish(field, texts, name)) }),
    };
    if ($ref) needed.add($ref);
    return $ref ? refer($ref, published) : published;
  };
  for (const { resource, schema } of kinds.filter(({ resource }) => !resource.schema)) {
    const { group, version, kind } = resource;
    const text = { type: "string" } as const;
    const common = publish(
      { properties: { apiVersion: text, kind: text, metadata: { $ref: OBJECT_META } } },
      descriptions[ANY_OBJECT],
    );
    definitions[definitionNameOf(resource)] = {
      ...schema,
      properties: { ...schema?.properties, ...common.properties },
      "x-kubernetes-group-version-kind": [{ group, version, kind }],
    };
  }
  // The set grows while it is walked.
  for (const name of needed) definitions[name] = publish(schemaNamed(name), descriptions[name]);
  return definitions;
}
