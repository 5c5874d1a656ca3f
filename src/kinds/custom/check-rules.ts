import { shortestJson, worstCost } from "../../api/cel/cost.ts";
import { mayGive } from "../../api/cel/program.ts";
import { BOOL, CelError, STRING } from "../../api/cel/values.ts";
import type { ValidationRule } from "../../api/generated/types.ts";
import { sumOf } from "../../base/collections.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Field } from "../field.ts";
import { rulesOf } from "./rules.ts";
import { type CustomSchema, schemaAt } from "./schema.ts";

/** Where a schema stands within the whole. */
export interface Place {
  readonly isRoot: boolean;
  /** The list above it whose items cannot be traced through an update. */
  readonly pastless?: Field<unknown> | undefined;
  /** How many values of it one object can hold. Absent below a list or a map without a bound. */
  readonly copies: number | undefined;
  /** Collects the worst cost of each rule. */
  readonly costs: Map<Field<unknown>, number>;
}

const COST_OF_A_RULE = 10_000_000;
const COST_OF_A_SCHEMA = 100_000_000;

const REASONS = ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];

export function checkRules(node: Field<CustomSchema>, { isRoot, pastless, copies, costs }: Place): void {
  node.at("x-kubernetes-validations").each((field, at) => {
    const rule = rulesOf(node.value, isRoot)[at];
    if (!rule || !field.passes(() => checkWording(field, node.value))) return;
    const { source, test, message, isTransition } = rule;
    const refuse = (key: keyof ValidationRule, why: string): void => field.at(key).invalid(why, shown(source));
    if (test instanceof CelError) return refuse("rule", test.message);
    if (!mayGive(test, BOOL)) refuse("rule", "cel expression must evaluate to a bool");
    if (message instanceof CelError) refuse("messageExpression", `messageExpression ${message.message}`);
    else if (message && !mayGive(message, STRING))
      refuse("messageExpression", "messageExpression must evaluate to a string");
    const times = copies ?? Math.floor(LIMITS.requestBytes / (shortestJson(node.value) + 1));
    costs.set(field.at("rule"), worstCost(test) * times);
    if (isTransition && pastless)
      field
        .at("rule")
        .invalid(`oldSelf cannot be used on the uncorrelatable portion of the schema within ${pastless.path}`);
    if (!isTransition && source.optionalOldSelf)
      field.at("optionalOldSelf").invalid("may not be set if oldSelf is not used in rule");
  });
}

export function checkCosts(root: Field<CustomSchema>, costs: Place["costs"]): void {
  for (const [rule, cost] of costs)
    if (cost > COST_OF_A_RULE) rule.forbidden(`estimated rule cost ${exceeds(cost / COST_OF_A_RULE)}`);
  const total = sumOf(costs.values(), (cost) => cost);
  if (total <= COST_OF_A_SCHEMA) return;
  const dearest = [...costs].filter(([, cost]) => cost >= COST_OF_A_SCHEMA / 100).sort(([, a], [, b]) => b - a);
  for (const [rule] of dearest.slice(0, 4))
    rule.forbidden("contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema");
  root.forbidden(
    `x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema ${exceeds(total / COST_OF_A_SCHEMA)}`,
  );
}

function exceeds(factor: number): string {
  const advice =
    "try simplifying the rule, or adding maxItems, maxProperties, and maxLength where arrays, maps, and strings are declared";
  return `exceeds budget by factor of ${factor > 100 ? "more than 100" : factor.toFixed(factor < 1.5 ? 6 : 1)}x (${advice})`;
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
