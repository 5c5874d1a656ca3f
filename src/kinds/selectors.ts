// Checks of labels, and of the selectors that pick objects and nodes by them.
import type * as T from "../api/generated/types.ts";
import { checkDnsSubdomain, checkLabelKey, checkLabelValue } from "../api/names.ts";
import type { Labels } from "../api/object.ts";
import { type Check, checkedOnce, Field } from "./field.ts";

export const checkLabels: Check<Labels> = checkedOnce((labels) => {
  for (const [key, value] of Object.entries(labels.value)) {
    labels.holding(key).is(checkLabelKey);
    labels.holding(value).is(checkLabelValue);
  }
});

type Expression = Field<{
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[] | undefined;
}>;

function checkExpression(expression: Expression, takesNumbers: boolean): void {
  const { operator, values } = expression.value;
  if (operator === "In" || operator === "NotIn") {
    expression.at("values").required("must be specified when `operator` is 'In' or 'NotIn'");
  } else if (operator === "Exists" || operator === "DoesNotExist") {
    expression.at("values").absent("may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
  } else if (!takesNumbers || (operator !== "Gt" && operator !== "Lt")) {
    expression.at("operator").invalid("not a valid selector operator");
  } else if (values?.length !== 1) {
    expression.at("values").missing("must be specified single value when `operator` is 'Lt' or 'Gt'");
  }
  expression.at("key").is(checkLabelKey);
}

const checkValues = (expression: Expression): void =>
  expression.at("values").each((value) => value.is(checkLabelValue));

export function checkLabelSelector(selector: Field<T.LabelSelector>): void {
  selector.at("matchLabels").ifSet(checkLabels);
  selector.at("matchExpressions").each((expression) => {
    checkExpression(expression, false);
    checkValues(expression);
  });
}

export function isValidSelector(selector: T.LabelSelector): boolean {
  return new Field(selector, []).passes(checkLabelSelector);
}

function checkNodeField(requirement: Field<T.NodeSelectorRequirement>): void {
  const { key, operator, values } = requirement.value;
  if (operator !== "In" && operator !== "NotIn") requirement.at("operator").invalid("not a valid selector operator");
  else if (values?.length !== 1) {
    requirement
      .at("values")
      .missing("must be only one value when `operator` is 'In' or 'NotIn' for node field selector");
  }
  if (key === "metadata.name") requirement.at("values").each((value) => value.is(checkDnsSubdomain));
  else requirement.at("key").invalid("not a valid field selector key");
}

/** A term that is only preferred may name values that no label can have. */
export function checkNodeSelectorTerm(term: Field<T.NodeSelectorTerm>, isRequired: boolean): void {
  term.at("matchExpressions").each((expression) => {
    checkExpression(expression, true);
    if (isRequired) checkValues(expression);
  });
  term.at("matchFields").each(checkNodeField);
}

export function checkNodeSelector(selector: Field<T.NodeSelector>): void {
  const terms = selector.at("nodeSelectorTerms").required("must have at least one node selector term");
  terms.each((term) => checkNodeSelectorTerm(term, true));
}
