import { faultOfResult } from "../../api/cel/program.ts";
import { BOOL, CelError, STRING } from "../../api/cel/values.ts";
import type { ValidationRule } from "../../api/generated/types.ts";
import type { Field } from "../field.ts";
import { rulesOf } from "./rules.ts";
import { type CustomSchema, schemaAt } from "./schema.ts";

/** Where a schema stands within the whole. */
export interface Place {
  readonly isRoot: boolean;
  /** The list above it whose items cannot be traced through an update. */
  readonly pastless?: Field<unknown> | undefined;
}

const REASONS = ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];

export function checkRules(node: Field<CustomSchema>, { isRoot, pastless }: Place): void {
  node.at("x-kubernetes-validations").each((field, at) => {
    const rule = rulesOf(node.value, isRoot)[at];
    if (!rule || !field.passes(() => checkWording(field, node.value))) return;
    const { source, test, message, isTransition } = rule;
    const [ofTest, ofMessage] = [faultOfResult(test, BOOL), message && faultOfResult(message, STRING)];
    if (ofTest) field.at("rule").invalid(test instanceof CelError ? ofTest : `cel expression ${ofTest}`, shown(source));
    if (ofMessage) field.at("messageExpression").invalid(`messageExpression ${ofMessage}`, shown(source));
    if (isTransition && pastless)
      field
        .at("rule")
        .invalid(`oldSelf cannot be used on the uncorrelatable portion of the schema within ${pastless.path}`);
    if (!isTransition && !ofTest && source.optionalOldSelf)
      field.at("optionalOldSelf").invalid("may not be set if oldSelf is not used in rule");
  });
}

function checkWording(rule: Field<ValidationRule>, schema: CustomSchema): void {
  rule.at("rule").required("rule is not specified");
  rule.at("message").is((text) => (text.trim().includes("\n") ? ["must not contain line breaks"] : []));
  rule.at("reason").oneOf(REASONS);
  rule.at("fieldPath").is((path) => (schemaAt(schema, path) ? [] : ["must be a valid path"]));
}

/** As upstream prints a rule. */
function shown({
  rule,
  message = "",
  messageExpression = "",
  reason,
  fieldPath = "",
  optionalOldSelf,
}: ValidationRule): unknown {
  return {
    Rule: rule,
    Message: message,
    MessageExpression: messageExpression,
    Reason: reason ?? null,
    FieldPath: fieldPath,
    OptionalOldSelf: optionalOldSelf ?? null,
  };
}
