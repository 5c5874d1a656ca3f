import { timestampOf } from "../base/clock.ts";
import { isJsonObject, type JsonObject, type JsonPath } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { memoize } from "../base/memoize.ts";
import { canonicalQuantity, QuantityError } from "./quantity.ts";
import { schemaNamed, shortName } from "./schema.ts";
import type { Schema } from "./schema-types.ts";

/** A value that its field cannot hold. The message is the API server's. */
export class DecodeError extends Error {
  readonly path: JsonPath;
  readonly value: unknown;

  constructor(message: string, path: JsonPath, value: unknown) {
    super(message);
    this.path = path;
    this.value = value;
  }
}

export interface Decoded<T> {
  readonly value: T;
  /** Fields that the schema does not know. They were dropped. */
  readonly unknownFields: readonly JsonPath[];
}

/**
 * Reads untrusted JSON as a built-in type, with the result that the API server's own decoding has: types are checked,
 * quantities and times take their canonical form, nulls and zeros that mean "not set" go, and structs that are always
 * there are filled in. Every object passes here once, on its way in; past this point the types can be believed.
 */
export function decode<T>(schemaName: string, json: unknown): Decoded<T> {
  const walk: Walk = { path: [], fields: [], struct: "", unknownFields: [] };
  return { value: readerOfType(schemaName)(json, walk) as T, unknownFields: walk.unknownFields };
}

/** `spec.containers[0].name`. */
export function formatPath(path: JsonPath): string {
  return path.map((step, at) => (typeof step === "number" ? `[${step}]` : at ? `.${step}` : step)).join("");
}

interface Walk {
  readonly path: (string | number)[];
  /** The path as Go names it: without positions and map keys, but with the structs that JSON inlines. */
  readonly fields: string[];
  /** The innermost struct, which error messages name. */
  struct: string;
  readonly unknownFields: JsonPath[];
}

/** Given null, a reader returns its type's zero value. */
type Reader = (json: unknown, walk: Walk) => unknown;

function fail(message: string, json: unknown, walk: Walk): never {
  throw new DecodeError(message, [...walk.path], json);
}

function mismatch(json: unknown, goType: string, walk: Walk): never {
  const spelled = typeof json === "number" && goType.startsWith("int") ? `number ${json}` : typeof json;
  const found = Array.isArray(json) ? "array" : spelled === "boolean" ? "bool" : spelled;
  const field = [walk.struct, ...walk.fields].join(".");
  const place = walk.struct ? `Go struct field ${field}` : "Go value";
  return fail(`json: cannot unmarshal ${found} into ${place} of type ${goType}`, json, walk);
}

function goTypeOf({ $ref, items, additionalProperties, type, format }: Schema): string {
  if ($ref) return $ref.split(".").slice(-2).join(".");
  if (items) return `[]${goTypeOf(items)}`;
  if (typeof additionalProperties === "object") return `map[string]${goTypeOf(additionalProperties)}`;
  return type === "integer"
    ? (format ?? "int")
    : type === "boolean"
      ? "bool"
      : type === "number"
        ? "float64"
        : "string";
}

const readInt32 = integerReader("int32");

const SPECIAL_READERS: Readonly<Record<string, Reader>> = {
  Quantity(json, walk) {
    try {
      return canonicalQuantity(typeof json === "string" ? json.trim() : JSON.stringify(json ?? 0));
    } catch (error) {
      if (error instanceof QuantityError) fail(error.message, json, walk);
      throw error;
    }
  },
  IntOrString: (json, walk) => (typeof json === "string" ? json : readInt32(json, walk)),
  Time: (json, walk) =>
    /^[-\d]{10}T[:\d]{8}Z$/.test(readTime(json, walk)) ? json : timestampOf(Date.parse(`${json}`)),
  MicroTime: readTime,
  JSONSchemaPropsOrArray: (json, walk) => (Array.isArray(json) ? json : readNestedSchema(json, walk)),
  JSONSchemaPropsOrBool: (json, walk) => (typeof json === "boolean" ? json : readNestedSchema(json, walk)),
};

/** Upstream reads these with a decoder of their own, which drops unknown fields without a word. */
function readNestedSchema(json: unknown, walk: Walk): unknown {
  const read = readerOfType("io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps");
  return read(json, { ...walk, unknownFields: [] });
}

function readTime(json: unknown, walk: Walk): string {
  if (typeof json !== "string") return mismatch(json, "string", walk);
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)$/.test(json) && Date.parse(json) + 1) return json;
  const text = JSON.stringify(json);
  return fail(`parsing time ${text} as "2006-01-02T15:04:05Z07:00": cannot parse ${text} as "2006"`, json, walk);
}

function integerReader(goType: string): Reader {
  const bound = goType === "int32" ? 2 ** 31 : 2 ** 63;
  return (json, walk) => {
    if (json === null) return 0;
    const fits = typeof json === "number" && Number.isInteger(json) && json >= -bound && json < bound;
    return fits ? json : mismatch(json, goType, walk);
  };
}

const typeReaders = new Map<string, Reader>();

function readerOfType(name: string): Reader {
  let reader = typeReaders.get(name);
  if (!reader) {
    const schema = schemaNamed(name);
    reader = SPECIAL_READERS[shortName(name)] ?? (schema.properties ? structReader(name, schema) : (json) => json);
    typeReaders.set(name, reader);
  }
  return reader;
}

function readerOf(schema: Schema): Reader {
  const goType = goTypeOf(schema);
  if (schema.$ref) return readerOfType(schema.$ref);
  if (schema.items) return listReader(readerOf(schema.items), goType);
  if (typeof schema.additionalProperties === "object") return mapReader(readerOf(schema.additionalProperties), goType);
  if (schema.type === "integer") return integerReader(goType);
  const zero = schema.type === "boolean" ? false : schema.type === "number" ? 0 : "";
  return (json, walk) => (json === null ? zero : typeof json === typeof zero ? json : mismatch(json, goType, walk));
}

function listReader(readItem: Reader, goType: string): Reader {
  return (json, walk) => {
    if (!Array.isArray(json)) return json === null ? [] : mismatch(json, goType, walk);
    return json.map((item, at) => within(at, readItem, item, walk));
  };
}

function mapReader(readValue: Reader, goType: string): Reader {
  return (json, walk) => {
    if (!isJsonObject(json)) return json === null ? {} : mismatch(json, goType, walk);
    const map: Record<string, unknown> = { ...json };
    for (const key in map) map[key] = within(key, readValue, map[key] ?? null, walk);
    return map;
  };
}

function within(step: string | number, read: Reader, json: unknown, walk: Walk): unknown {
  if (walk.path.push(step) > LIMITS.nestingDepth) fail(`nesting is deeper than ${LIMITS.nestingDepth}`, json, walk);
  const value = read(json, walk);
  walk.path.pop();
  return value;
}

interface Field {
  readonly read: Reader;
  readonly goPath: string;
  /** Whether a value is the same as leaving the field out. */
  readonly isUnset: (value: unknown) => boolean;
}

const isEmpty = (value: unknown): boolean =>
  typeof value === "object" && value ? Object.keys(value).length === 0 : !value;

const layoutOf = memoize(({ properties = {}, required = [] }: Schema) => {
  const fields = new Map<string, Field>();
  const fillers: [string, Reader][] = [];
  for (const [name, schema] of Object.entries(properties)) {
    const read = readerOf(schema);
    const isCollection = schema.items !== undefined || schema.additionalProperties !== undefined;
    const dropsZero = isCollection || (schema.byValue && typeof schema.default !== "object");
    fields.set(name, { read, goPath: name, isUnset: dropsZero ? isEmpty : () => false });
    const isRequired = required.includes(name);
    if (schema.default && typeof schema.default !== "object") fillers.push([name, () => schema.default]);
    else if (schema.default || (isRequired && (isCollection || schema.default !== undefined)))
      fillers.push([name, read]);
  }
  return { fields, fillers };
});

function structReader(name: string, schema: Schema): Reader {
  const struct = shortName(name);
  return (json, walk) => {
    if (json !== null && !isJsonObject(json)) return mismatch(json, goTypeOf({ $ref: name }), walk);
    const given: JsonObject = json ?? {};
    const { fields, fillers } = layoutOf(schema);
    const outer = walk.struct;
    const result: Record<string, unknown> = {};
    walk.struct = struct;
    for (const key in given) {
      const field = fields.get(key);
      const value = given[key];
      if (!field) walk.unknownFields.push([...walk.path, key]);
      else if (value !== null && value !== undefined) {
        walk.fields.push(field.goPath);
        const decoded = within(key, field.read, value, walk);
        walk.fields.pop();
        if (!field.isUnset(decoded)) result[key] = decoded;
      }
    }
    for (const [key, fill] of fillers) result[key] ??= fill(null, walk);
    walk.struct = outer;
    return result;
  };
}
