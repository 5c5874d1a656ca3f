import { schemaOfField } from "../../api/cel/from-json.ts";
import type { CustomResourceDefinitionVersion, JSONSchemaProps } from "../../api/generated/types.ts";
import type { Schema } from "../../api/schema-types.ts";
import { canonicalJson, isJsonObject } from "../../base/json.ts";
import { simplePath } from "./json-path.ts";

type Junction = "allOf" | "anyOf" | "oneOf";

/** The schema of a custom resource: a structure, as built-in types have, with the constraints on its values. */
export type CustomSchema = Omit<JSONSchemaProps, keyof Schema | Junction | "not"> &
  Omit<Schema, "properties" | "items" | "additionalProperties"> & {
    readonly properties?: Record<string, CustomSchema>;
    readonly items?: CustomSchema;
    readonly additionalProperties?: CustomSchema | boolean;
    readonly not?: CustomSchema;
  } & { readonly [Key in Junction]?: readonly CustomSchema[] };

/** The built-in type of the one part that a custom resource cannot shape. */
export const OBJECT_META = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";

const ANYTHING: CustomSchema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

export function schemaOfVersion({ schema }: CustomResourceDefinitionVersion): CustomSchema {
  return (schema?.openAPIV3Schema as CustomSchema | undefined) ?? ANYTHING;
}

/** What identifies an item of a set or of a keyed list. */
export function identityOfItem({ "x-kubernetes-list-map-keys": keys }: CustomSchema, item: unknown): unknown {
  return keys && isJsonObject(item) ? Object.fromEntries(keys.map((key) => [key, item[key]])) : item;
}

/** Finds what an item was before an update. Only the items of a keyed list have a past. */
export function pastOfItems(list: CustomSchema, old: unknown): (item: unknown) => unknown {
  if (list["x-kubernetes-list-type"] !== "map" || !Array.isArray(old)) return () => undefined;
  const keyOf = (item: unknown): string => canonicalJson(identityOfItem(list, item));
  const byKey = new Map(old.map((item) => [keyOf(item), item]));
  return (item) => byKey.get(keyOf(item));
}

/** The schemas of a value's fields and items. */
export function innerSchemas({ properties = {}, items, additionalProperties }: CustomSchema): CustomSchema[] {
  return [...Object.values(properties), items, additionalProperties].filter((inner) => typeof inner === "object");
}

export function schemaAt(schema: CustomSchema, path: string): CustomSchema | undefined {
  return simplePath(path)?.reduce(
    (found: CustomSchema | undefined, name) => found && schemaOfField(found, name),
    schema,
  );
}
