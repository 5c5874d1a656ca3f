// How an expression sees JSON: a schema decides which numbers are doubles, and which strings are times or bytes.
import { isJsonObject } from "../../base/json.ts";
import { memoizeWith } from "../../base/memoize.ts";
import { hasFormat, parseLongDuration } from "../formats.ts";
import type { Schema } from "../schema-types.ts";
import { parseTimestamp } from "./library/time.ts";
import { DURATION, fail, UNORDERED, type Value } from "./values.ts";

/** The schema of an object's field, or of a map's entry. */
export function schemaOfField<S extends object>(
  {
    properties,
    additionalProperties,
  }: { readonly properties?: Record<string, S>; readonly additionalProperties?: S | boolean },
  name: string,
): S | undefined {
  if (properties && Object.hasOwn(properties, name)) return properties[name];
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

export function fromJson(json: unknown, schema?: Schema): Value {
  if (typeof json === "number") return Number.isInteger(json) && schema?.type !== "number" ? BigInt(json) : json;
  if (typeof json === "string") return schema?.format ? formatted(json, schema.format) : json;
  if (typeof json === "boolean") return json;
  return typeof json === "object" && json ? fromBranch(json, schema) : null;
}

function formatted(text: string, format: string): Value {
  if (!hasFormat(text, format)) return text;
  if (format === "date-time") return parseTimestamp(text);
  if (format === "date") return parseTimestamp(`${text}T00:00:00Z`);
  if (format === "duration") return DURATION.of(parseLongDuration(text) ?? fail("invalid duration"));
  return format === "byte" ? Uint8Array.from(atob(text), (char) => char.charCodeAt(0)) : text;
}

const fromBranch = memoizeWith((json: object, schema: Schema | undefined): Value => {
  if (Array.isArray(json)) {
    const items = json.map((item) => fromJson(item, schema?.items));
    if ((schema?.["x-kubernetes-list-type"] ?? "atomic") !== "atomic") UNORDERED.add(items);
    return items;
  }
  const fields = new Map<Value, Value>();
  for (const [name, value] of Object.entries(isJsonObject(json) ? json : {})) {
    const isAbsent = value === undefined || (value === null && schema?.properties);
    if (!isAbsent) fields.set(name, fromJson(value, schema && schemaOfField(schema, name)));
  }
  return fields;
});

const ESCAPED: Readonly<Record<string, string>> = { underscores: "__", dot: ".", dash: "-", slash: "/" };

/** The property that an identifier stands for: `x__dash__y` is `x-y`, and `__namespace__` is `namespace`. */
export function unescapeField(identifier: string): string {
  return identifier.replace(
    /__(underscores|dot|dash|slash)__|^__([a-z]+)__$/g,
    (_, sign, word) => ESCAPED[sign] ?? word,
  );
}
