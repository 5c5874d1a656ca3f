import generated from "./generated/schemas.json" with { type: "json" };
import type { Schema } from "./schema-types.ts";

/** Every built-in type, by its OpenAPI name. */
export const SCHEMAS = generated as unknown as Readonly<Record<string, Schema>>;

export function schemaNamed(name: string): Schema {
  const schema = SCHEMAS[name];
  if (!schema) throw new Error(`no schema is named ${name}`);
  return schema;
}

/** The type that a field refers to, or the field itself when it spells its type out. */
export function typeOf(field: Schema): Schema {
  return field.$ref ? schemaNamed(field.$ref) : field;
}

/** `Quantity` for `io.k8s.apimachinery.pkg.api.resource.Quantity`. */
export function shortName(schemaName: string): string {
  return schemaName.slice(schemaName.lastIndexOf(".") + 1);
}
