// From JSON to a custom object: unknown fields are pruned, and defaults filled in.
import { schemaOfField } from "../../api/cel/from-json.ts";
import { type Decoded, DecodeError, decode, formatPath } from "../../api/decode.ts";
import type { KubeObject } from "../../api/object.ts";
import { compareText } from "../../base/collections.ts";
import { isJsonObject, type JsonObject, type JsonPath } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { memoize } from "../../base/memoize.ts";
import { amendEach } from "../amend.ts";
import { type CustomSchema, innerSchemas, OBJECT_META } from "./schema.ts";

const PRESERVED: CustomSchema = { "x-kubernetes-preserve-unknown-fields": true };

export function decodeCustom(schema: CustomSchema, json: unknown): Decoded<KubeObject> {
  if (!isJsonObject(json)) throw new DecodeError("json: cannot unmarshal a value that is not an object", [], json);
  const unknownFields: JsonPath[] = [];
  const value = prunedFields(schema, { metadata: {}, ...json }, [], unknownFields, true);
  unknownFields.sort((a, b) => compareText(formatPath(a), formatPath(b)));
  return { value: value as unknown as KubeObject, unknownFields };
}

/** Drops what the schema does not know, noting each in `unknown`. Wrong types are left for validation. */
export function pruned(schema: CustomSchema, json: unknown, path: JsonPath, unknown: JsonPath[]): unknown {
  if (path.length > LIMITS.nestingDepth)
    throw new DecodeError(`nesting is deeper than ${LIMITS.nestingDepth}`, path, json);
  if (Array.isArray(json))
    return json.map((item, at) => pruned(schema.items ?? PRESERVED, item, [...path, at], unknown));
  if (!isJsonObject(json)) return json;
  return prunedFields(schema, json, path, unknown, schema["x-kubernetes-embedded-resource"] === true);
}

function prunedFields(
  schema: CustomSchema,
  json: JsonObject,
  path: JsonPath,
  unknown: JsonPath[],
  isResource: boolean,
): JsonObject {
  const keepsOthers = schema["x-kubernetes-preserve-unknown-fields"] || schema.additionalProperties === true;
  const kept: [string, unknown][] = [];
  for (const [name, value] of Object.entries(json)) {
    const field = schemaOfField(schema, name);
    if (value === undefined) continue;
    if (isResource && name === "metadata") kept.push([name, decodedMetadata(value, [...path, name], unknown)]);
    else if (value === null && field && !field.nullable) continue;
    else if (field || keepsOthers || (isResource && (name === "apiVersion" || name === "kind"))) {
      kept.push([
        name,
        typeof value === "object" ? pruned(field ?? PRESERVED, value, [...path, name], unknown) : value,
      ]);
    } else unknown.push([...path, name]);
  }
  return Object.fromEntries(kept);
}

function decodedMetadata(json: unknown, path: JsonPath, unknown: JsonPath[]): unknown {
  try {
    const { value, unknownFields } = decode(OBJECT_META, json);
    for (const inner of unknownFields) unknown.push([...path, ...inner]);
    return value;
  } catch (error) {
    throw error instanceof DecodeError ? new DecodeError(error.message, [...path, ...error.path], error.value) : error;
  }
}

const hasDefaults: (schema: CustomSchema) => boolean = memoize((schema) =>
  innerSchemas(schema).some((inner) => inner.default !== undefined || hasDefaults(inner)),
);

/** A default fills a field of an object that is there. What needs none is given back as it is. */
export function withDefaults<T>(schema: CustomSchema, value: T): T;
export function withDefaults(schema: CustomSchema, value: unknown): unknown {
  if (typeof value !== "object" || !hasDefaults(schema)) return value;
  const { items, properties, additionalProperties } = schema;
  if (Array.isArray(value) && items) {
    return amendEach(value, (item) =>
      withDefaults(items, item === null && !items.nullable ? (items.default ?? null) : item),
    );
  }
  if (!isJsonObject(value)) return value;
  const changes: [string, unknown][] = [];
  for (const name in typeof additionalProperties === "object" ? value : properties) {
    const field = schemaOfField(schema, name);
    const given = Object.hasOwn(value, name) ? value[name] : undefined;
    const filled = field && withDefaults(field, given === undefined ? field.default : given);
    if (filled !== given) changes.push([name, filled]);
  }
  return changes.length > 0 ? { ...value, ...Object.fromEntries(changes) } : value;
}
