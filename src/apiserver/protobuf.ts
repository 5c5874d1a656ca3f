// kubectl and client-go send built-in kinds as protobuf. They take JSON in return, so only reading is needed.
import { BinaryReader, base64Encode, WireType } from "@bufbuild/protobuf/wire";
import { schemaNamed, shortName } from "../api/schema.ts";
import type { Schema } from "../api/schema-types.ts";
import { SECOND, timestampOf } from "../base/clock.ts";
import { isJsonObject, type JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { memoize } from "../base/memoize.ts";

const MAGIC = [0x6b, 0x38, 0x73, 0];
const STRING: Schema = { type: "string" };
const INTEGER: Schema = { type: "integer" };
/** Bytes that are passed on as they are. */
const RAW: Schema = { type: "string", format: "raw" };
const JSON_SCHEMA: Schema = { $ref: "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps" };

/** A message whose fields are numbered from 1, in this order. */
function message(fields: Readonly<Record<string, Schema>>): Schema {
  const numbered = Object.entries(fields).map(([name, field], at) => [name, { ...field, proto: [at + 1] }]);
  return { properties: Object.fromEntries(numbered) };
}

const ENVELOPE = message({ type: message({ apiVersion: STRING, kind: STRING }), raw: RAW });
const TIMESTAMP = message({ seconds: INTEGER, nanos: INTEGER });

/** A type that is a message on this wire, and something else in JSON. */
type Special = readonly [wire: Schema, toJson: (fields: JsonObject) => unknown];

const EMBEDDED_JSON: Special = [message({ text: STRING }), ({ text }) => (text ? JSON.parse(`${text}`) : null)];

const SPECIAL_TYPES: Readonly<Record<string, Special>> = {
  Quantity: [message({ text: STRING }), ({ text }) => text],
  IntOrString: [
    message({ isText: INTEGER, number: INTEGER, text: STRING }),
    ({ isText, number = 0, text = "" }) => (isText ? text : number),
  ],
  Time: [TIMESTAMP, ({ seconds }) => (seconds === undefined ? null : timestampOf(Number(seconds) * SECOND))],
  MicroTime: [
    TIMESTAMP,
    ({ seconds, nanos = 0 }) => {
      const micros = `${Math.floor(Number(nanos) / 1000)}`.padStart(6, "0");
      return seconds === undefined ? null : timestampOf(Number(seconds) * SECOND).replace("Z", `.${micros}Z`);
    },
  ],
  FieldsV1: EMBEDDED_JSON,
  RawExtension: EMBEDDED_JSON,
  JSON: EMBEDDED_JSON,
  JSONSchemaPropsOrBool: [
    message({ allows: { type: "boolean" }, schema: JSON_SCHEMA }),
    ({ allows, schema }) => schema ?? allows,
  ],
  JSONSchemaPropsOrArray: [
    message({ schema: JSON_SCHEMA, schemas: { items: JSON_SCHEMA } }),
    ({ schema, schemas }) => schemas ?? schema,
  ],
  JSONSchemaPropsOrStringArray: [
    message({ schema: JSON_SCHEMA, names: { items: STRING } }),
    ({ schema, names }) => names ?? schema,
  ],
};

/** The JSON that a protobuf body stands for, with its zero values still in it. Throws when the bytes are no message. */
export function readProtobuf(bytes: Uint8Array, schemaName: string): JsonObject {
  if (!MAGIC.every((byte, at) => bytes[at] === byte)) {
    throw new Error(`provided data does not appear to be a protobuf message, expected prefix [${MAGIC.join(" ")}]`);
  }
  const { type, raw } = readMessage(bytes.subarray(MAGIC.length), layoutOf(ENVELOPE), 0);
  const fields = raw instanceof Uint8Array ? readMessage(raw, layoutOf(schemaNamed(schemaName)), 0) : {};
  return { ...(isJsonObject(type) && type), ...fields };
}

/** By field number: a field, or the layout of a struct that JSON inlines. */
type Layout = Map<number, Layout | { readonly name: string; readonly schema: Schema }>;

const layoutOf = memoize(({ properties = {} }: Schema): Layout => {
  const root: Layout = new Map();
  for (const [name, schema] of Object.entries(properties)) {
    let layout = root;
    for (const [at, number] of (schema.proto ?? []).entries()) {
      if (at + 1 === schema.proto?.length) layout.set(number, { name, schema });
      else if (!layout.has(number)) layout.set(number, new Map());
      const inner = layout.get(number);
      if (inner instanceof Map) layout = inner;
    }
  }
  return root;
});

/** A map is a repeated message of a key and a value. A list cannot be a value, so it has a message around it. */
const entryLayoutOf = memoize((values: Schema) =>
  layoutOf(message({ key: STRING, value: values.items ? message({ items: values }) : values })),
);

function readMessage(bytes: Uint8Array, layout: Layout, depth: number): JsonObject {
  if (depth > LIMITS.nestingDepth) throw new Error(`nesting is deeper than ${LIMITS.nestingDepth}`);
  const reader = new BinaryReader(bytes);
  const fields: Record<string, unknown> = {};
  const lists: Record<string, unknown[]> = {};
  const maps: Record<string, [unknown, unknown][]> = {};
  while (reader.pos < reader.len) {
    const [number, wireType] = reader.tag();
    const field = layout.get(number);
    if (!field) reader.skip(wireType, number);
    else if (field instanceof Map) Object.assign(fields, readMessage(reader.bytes(), field, depth + 1));
    else {
      const { name, schema } = field;
      const { items, additionalProperties: values } = schema;
      if (items) {
        lists[name] ??= [];
        readItems(reader, wireType, items, depth, lists[name]);
      } else if (typeof values === "object") {
        const { key = "", value = null } = readMessage(reader.bytes(), entryLayoutOf(values), depth + 1);
        maps[name] ??= [];
        maps[name].push([key, values.items && isJsonObject(value) ? (value.items ?? []) : value]);
      } else fields[name] = readValue(reader, wireType, schema, depth);
    }
  }
  for (const [name, entries] of Object.entries(maps)) fields[name] = Object.fromEntries(entries);
  return Object.assign(fields, lists);
}

function readItems(reader: BinaryReader, wireType: WireType, item: Schema, depth: number, list: unknown[]): void {
  if (item.type === "integer" && wireType === WireType.LengthDelimited) {
    const packed = new BinaryReader(reader.bytes());
    while (packed.pos < packed.len) list.push(Number(packed.int64()));
  } else list.push(readValue(reader, wireType, item, depth));
}

function readValue(reader: BinaryReader, wireType: WireType, schema: Schema, depth: number): unknown {
  const { type, format, $ref } = schema;
  const isVarint = type === "integer" || type === "boolean";
  const expected = isVarint ? WireType.Varint : type === "number" ? WireType.Bit64 : WireType.LengthDelimited;
  if (wireType !== expected) throw new Error(`proto: wrong wireType = ${wireType}`);
  if (type === "integer") return Number(reader.int64());
  if (type === "boolean") return reader.bool();
  if (type === "number") return reader.double();
  if (format === RAW.format) return reader.bytes();
  if (type === "string") return format === "byte" ? base64Encode(reader.bytes()) : reader.string();
  const [wire = $ref ? schemaNamed($ref) : schema, toJson] = SPECIAL_TYPES[shortName($ref ?? "")] ?? [];
  const fields = readMessage(reader.bytes(), layoutOf(wire), depth + 1);
  return toJson ? toJson(fields) : fields;
}
