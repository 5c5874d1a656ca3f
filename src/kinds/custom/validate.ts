// Holds a value to its schema. As upstream does, an update may keep what a stricter schema would now refuse.
import { schemaOfField } from "../../api/cel/from-json.ts";
import type { FieldError } from "../../api/field-error.ts";
import { hasFormat } from "../../api/formats.ts";
import type { ObjectMeta } from "../../api/generated/types.ts";
import { checkPathSegment } from "../../api/names.ts";
import { faultOfPattern, matchesPattern } from "../../api/pattern.ts";
import { canonicalJson, isJsonObject, type JsonObject, jsonEqual, valueAt } from "../../base/json.ts";
import { Field } from "../field.ts";
import { checkAnnotations } from "../metadata.ts";
import { checkLabels } from "../selectors.ts";
import { type CustomSchema, identityOfItem, pastOfItems } from "./schema.ts";

/** The field of an error that upstream cannot place. */
export const NO_FIELD = "<nil>";

/** Errors name their fields from `field` down, and put `under` before them. */
export function errorsAgainst(schema: CustomSchema, value: unknown, old?: unknown, under = ""): FieldError[] {
  const errors: FieldError[] = [];
  check(schema, new Field(value, errors), old);
  if (!under) return errors;
  return errors.map((error) => ({
    ...error,
    field: [under, error.field].filter((part) => part && part !== NO_FIELD).join("."),
  }));
}

const inBody = (field: Field<unknown>, complaint: string): string => `${field.path} in body ${complaint}`;

function typeName(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
}

function check(schema: CustomSchema, field: Field<unknown>, old: unknown): void {
  const { value } = field;
  if (jsonEqual(value, old) || (value === null && schema.nullable)) return;
  const [found, wanted] = [typeName(value), schema["x-kubernetes-int-or-string"] ? "integer,string" : schema.type];
  if (wanted && !wanted.includes(found) && !(wanted === "number" && found === "integer"))
    mistyped(field, wanted, found);
  checkJunctions(schema, field);
  if (typeof value === "string") checkString(schema, field.holding(value));
  else if (typeof value === "number") checkNumber(schema, field.holding(value));
  else if (Array.isArray(value)) checkList(schema, field.holding(value), old);
  else if (isJsonObject(value)) checkObject(schema, field.holding(value), old);
  if (schema.enum && !schema.enum.some((allowed) => jsonEqual(allowed, value))) {
    const spelled = schema.enum.map((allowed) =>
      JSON.stringify(typeof allowed === "string" ? allowed : JSON.stringify(allowed)),
    );
    field.report("FieldValueNotSupported", value, `supported values: ${spelled.join(", ")}`);
  }
}

function mistyped(field: Field<unknown>, wanted: string, found: string): void {
  field.report("FieldValueTypeInvalid", found, inBody(field, `must be of type ${wanted}: ${JSON.stringify(found)}`));
}

function checkString({ minLength, maxLength, pattern, format }: CustomSchema, field: Field<string>): void {
  const { value } = field;
  const length = minLength === undefined && maxLength === undefined ? 0 : [...value].length;
  if (maxLength !== undefined && length > maxLength) field.tooLong(maxLength);
  else if (length < (minLength ?? 0)) field.invalid(inBody(field, `should be at least ${minLength} chars long`));
  else if (pattern && !faultOfPattern(pattern) && !matchesPattern(pattern, value)) {
    field.invalid(inBody(field, `should match '${pattern}'`));
  }
  if (format && !hasFormat(value, format)) mistyped(field, format, value);
}

function checkNumber(schema: CustomSchema, field: Field<number>): void {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const { value } = field;
  const refuse = (complaint: string): void => field.invalid(inBody(field, `should be ${complaint}`));
  const times = value / (multipleOf ?? value);
  if (multipleOf && Math.abs(times - Math.round(times)) > 1e-9) refuse(`a multiple of ${multipleOf}`);
  if (minimum !== undefined && (exclusiveMinimum ? value <= minimum : value < minimum)) {
    refuse(`greater than ${exclusiveMinimum ? "" : "or equal to "}${minimum}`);
  }
  if (maximum !== undefined && (exclusiveMaximum ? value >= maximum : value > maximum)) {
    refuse(`less than ${exclusiveMaximum ? "" : "or equal to "}${maximum}`);
  }
}

function checkCount(
  field: Field<readonly unknown[]>,
  things: string,
  least = 0,
  most = Number.POSITIVE_INFINITY,
): void {
  const { length } = field.value;
  if (length < least) field.invalid(inBody(field, `should have at least ${least} ${things}`), length);
  field.maxItems(most);
}

function checkList(schema: CustomSchema, list: Field<readonly unknown[]>, old: unknown): void {
  const { items, minItems, maxItems, "x-kubernetes-list-type": listType = "atomic" } = schema;
  const pastOf = pastOfItems(schema, old);
  if (items) list.each((item) => check(items, item, pastOf(item.value)));
  checkCount(list, "items", minItems, maxItems);
  if (listType === "atomic") return;
  const counts = new Map<string, number>();
  list.each((item) => {
    const identity = identityOfItem(schema, item.value);
    const key = canonicalJson(identity);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    if (counts.get(key) === 2) item.duplicate(identity);
  });
}

function checkObject(schema: CustomSchema, object: Field<JsonObject>, old: unknown): void {
  const names = Object.keys(object.value).filter((name) => object.value[name] !== undefined);
  checkCount(object.holding(names), "properties", schema.minProperties, schema.maxProperties);
  for (const name of names) {
    const inner = schemaOfField(schema, name);
    if (inner) check(inner, object.at(name), valueAt(old, [name]));
  }
  for (const name of schema.required ?? []) if (!names.includes(name)) object.at(name).missing();
  if (schema["x-kubernetes-embedded-resource"]) checkEmbedded(object);
}

function checkEmbedded(
  resource: Field<{ readonly apiVersion?: unknown; readonly kind?: unknown; readonly metadata?: ObjectMeta }>,
): void {
  resource.at("apiVersion").required();
  resource.at("kind").required();
  const metadata = resource.at("metadata");
  metadata.at("name").is(checkPathSegment);
  metadata.at("labels").ifSet(checkLabels);
  metadata.at("annotations").ifSet(checkAnnotations);
}

function checkJunctions({ allOf, anyOf, oneOf, not }: CustomSchema, field: Field<unknown>): void {
  if (!allOf && !anyOf && !oneOf && !not) return;
  const errorsBy = (schema: CustomSchema): FieldError[] => {
    const before = field.errors.length;
    check(schema, field, undefined);
    return field.errors.splice(before);
  };
  const failuresOf = (schemas: readonly CustomSchema[] = []): FieldError[][] =>
    schemas.map(errorsBy).filter(({ length }) => length > 0);
  const refuse = (complaint: string, causes: readonly FieldError[] = []): void => {
    field.errors.push(
      {
        type: "FieldValueInvalid",
        field: NO_FIELD,
        value: "",
        detail: `${JSON.stringify(field.path)} must ${complaint}`,
      },
      ...causes,
    );
  };
  const [ofAny, ofOne, ofAll] = [failuresOf(anyOf), failuresOf(oneOf), failuresOf(allOf)];
  if (ofAny.length === anyOf?.length) refuse("validate at least one schema (anyOf)", ofAny[0]);
  const valid = oneOf ? oneOf.length - ofOne.length : 1;
  const notOne = "validate one and only one schema (oneOf). Found";
  if (valid === 0) refuse(`${notOne} none valid`, ofOne[0]);
  if (valid > 1) refuse(`${notOne} ${valid} valid alternatives`);
  if (ofAll.length > 0)
    refuse(`validate all the schemas (allOf)${ofAll.length === allOf?.length ? ". None validated" : ""}`, ofAll.flat());
  if (not && errorsBy(not).length === 0) refuse("not validate the schema (not)");
}
