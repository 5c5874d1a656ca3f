// The `x-kubernetes-validations` of a schema: rules in CEL on a value, and on its change.
import { typeOfSchema } from "../../api/cel/check.ts";
import { type Budget, OutOfBudget } from "../../api/cel/evaluate.ts";
import { fromJson, schemaOfField } from "../../api/cel/from-json.ts";
import { compile, messageFrom, newBudget, type Program, run } from "../../api/cel/program.ts";
import { CelError, OPTIONAL } from "../../api/cel/values.ts";
import { type FieldError, invalid } from "../../api/field-error.ts";
import type { ValidationRule } from "../../api/generated/types.ts";
import { isJsonObject, jsonEqual, valueAt } from "../../base/json.ts";
import { memoize, memoizeWith } from "../../base/memoize.ts";
import { Field } from "../field.ts";
import { simplePath } from "./json-path.ts";
import { type CustomSchema, innerSchemas, pastOfItems } from "./schema.ts";
import { NO_FIELD } from "./validate.ts";

export interface Rule {
  readonly source: ValidationRule;
  readonly test: Program | CelError;
  readonly message: Program | CelError | undefined;
  /** Whether it reads `oldSelf`. */
  readonly isTransition: boolean;
}

const TEXT: CustomSchema = { type: "string", maxLength: 253 };
const IDENTITY: Record<string, CustomSchema> = {
  apiVersion: TEXT,
  kind: TEXT,
  metadata: { type: "object", properties: { name: TEXT, generateName: TEXT } },
};

/** A whole object shows its rules its type and name, whatever its schema says of them. */
const asRulesSeeIt = memoizeWith(
  (schema: CustomSchema, isRoot: boolean): CustomSchema =>
    isRoot || schema["x-kubernetes-embedded-resource"]
      ? { ...schema, properties: { ...schema.properties, ...IDENTITY } }
      : schema,
);

export const rulesOf = memoizeWith((schema: CustomSchema, isRoot: boolean): readonly Rule[] =>
  (schema["x-kubernetes-validations"] ?? []).map((source) => {
    const self = typeOfSchema(asRulesSeeIt(schema, isRoot));
    const declarations = { self, oldSelf: source.optionalOldSelf ? OPTIONAL : self };
    const test = compile(source.rule, declarations);
    const message = source.messageExpression ? compile(source.messageExpression, declarations) : undefined;
    return { source, test, message, isTransition: !(test instanceof CelError) && test.used.has("oldSelf") };
  }),
);

const hasRules: (schema: CustomSchema) => boolean = memoize(
  (schema) => schema["x-kubernetes-validations"] !== undefined || innerSchemas(schema).some(hasRules),
);

/** After one of these, a rule could not rely on the types and sizes that its schema promises. */
const BLOCKING: readonly FieldError["type"][] = [
  "FieldValueNotSupported",
  "FieldValueRequired",
  "FieldValueTooLong",
  "FieldValueTooMany",
  "FieldValueTypeInvalid",
];

const NOT_CHECKED =
  "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation";

/** Adds what the rules find to the errors found so far. */
export function withRuleErrors(
  errors: FieldError[],
  schema: CustomSchema,
  object: unknown,
  old: unknown,
): FieldError[] {
  if (!hasRules(schema)) return errors;
  if (errors.some(({ type }) => BLOCKING.includes(type))) return [...errors, invalid(NO_FIELD, null, NOT_CHECKED)];
  walk(schema, new Field(object, errors), old, newBudget(), true);
  return errors.map((error) => (error.field ? error : { ...error, field: NO_FIELD }));
}

function walk(schema: CustomSchema, field: Field<unknown>, old: unknown, budget: Budget, isRoot = false): void {
  const { value } = field;
  if (value === null || value === undefined || !hasRules(schema)) return;
  for (const rule of rulesOf(schema, isRoot))
    if (budget.left >= 0) judge(rule, schema, field, old ?? undefined, budget);
  const { items, properties } = schema;
  if (Array.isArray(value) && items) {
    // An atomic list that did not change is as excused as each of its items.
    const pastOf = jsonEqual(value, old) ? (item: unknown) => item : pastOfItems(schema, old);
    field.holding(value).each((item) => walk(items, item, pastOf(item.value), budget));
  } else if (isJsonObject(value)) {
    for (const [name, inner] of Object.entries(value)) {
      const ofField = schemaOfField(schema, name);
      if (ofField) walk(ofField, field.child(properties ? name : `[${name}]`, inner), valueAt(old, [name]), budget);
    }
  }
}

function judge(
  { source, test, message, isTransition }: Rule,
  schema: CustomSchema,
  field: Field<unknown>,
  old: unknown,
  budget: Budget,
): void {
  if (isTransition ? old === undefined && !source.optionalOldSelf : jsonEqual(field.value, old)) return;
  const past = old === undefined ? undefined : fromJson(old, schema);
  const variables = { self: fromJson(field.value, schema), oldSelf: source.optionalOldSelf ? OPTIONAL.of(past) : past };
  const result = run(test, variables, budget);
  if (result === true) return;
  const [type = "", name] = [schema.type, (source.message ?? source.rule).trim()];
  if (result instanceof OutOfBudget) {
    budget.left = -1;
    field.invalid(
      `'${result.message}': no further validation rules will be run due to call cost exceeds limit for rule: ${name}`,
      type,
    );
  } else if (result instanceof CelError && result.message === "no such overload") {
    const why = "call arguments did not match a supported operator, function or macro signature";
    field.invalid(`'${result.message}': ${why} for rule: ${name}`, type);
  } else if (result instanceof CelError) field.invalid(`${result.message} evaluating rule: ${name}`, type);
  else {
    const detail = messageFrom(message, variables, budget) ?? (source.message ? name : `failed rule: ${name}`);
    const { reason = "FieldValueInvalid", fieldPath = "" } = source;
    const place = (simplePath(fieldPath) ?? []).reduce((above, step) => above.child(step, undefined), field);
    if (reason === "FieldValueDuplicate") place.duplicate(type);
    else place.report(reason, reason === "FieldValueInvalid" ? type : undefined, detail);
  }
}
