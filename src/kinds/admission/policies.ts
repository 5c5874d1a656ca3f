import { BOOL, DYN, STRING } from "../../api/cel/values.ts";
import { ValidatingAdmissionPolicies, ValidatingAdmissionPolicyBindings } from "../../api/generated/resources.ts";
import type * as T from "../../api/generated/types.ts";
import { checkDnsSubdomain } from "../../api/names.ts";
import { amend, amendSpec, fill } from "../amend.ts";
import { AGE, count, NAME, selectorCell, text, UNSET } from "../columns.ts";
import { type Field, validator } from "../field.ts";
import type { Kind } from "../kind.ts";
import { checkLabelSelector } from "../selectors.ts";
import { checkExpression, checkMatchConditions } from "./expressions.ts";
import { checkMatching, checkRule, MATCH_DEFAULTS, withScopes } from "./match-rules.ts";

/** The status code for each reason that a validation may give. */
export const DENIAL_CODES: Readonly<Record<string, number>> = {
  Forbidden: 403,
  Invalid: 422,
  RequestEntityTooLarge: 413,
};

const withDefaults = (match: T.MatchResources | undefined): T.MatchResources | undefined =>
  match &&
  amend(fill(match, MATCH_DEFAULTS), {
    resourceRules: withScopes(match.resourceRules),
    excludeResourceRules: withScopes(match.excludeResourceRules),
  });

export const POLICY: Kind<T.ValidatingAdmissionPolicy> = {
  resource: ValidatingAdmissionPolicies,
  needsResourceVersion: true,
  defaults: (policy) =>
    amendSpec(policy, {
      failurePolicy: policy.spec.failurePolicy ?? "Fail",
      matchConstraints: withDefaults(policy.spec.matchConstraints),
    }),
  validate: validator((policy) => checkPolicy(policy.at("spec"))),
  isNewGeneration: (policy, old) => policy.spec !== old.spec,
  columns: [
    NAME,
    count("Validations", ({ spec }) => spec.validations?.length),
    text("ParamKind", ({ spec: { paramKind } }) => (paramKind ? `${paramKind.apiVersion}/${paramKind.kind}` : UNSET)),
    AGE,
  ],
};

export const POLICY_BINDING: Kind<T.ValidatingAdmissionPolicyBinding> = {
  resource: ValidatingAdmissionPolicyBindings,
  needsResourceVersion: true,
  defaults: (binding) => amendSpec(binding, { matchResources: withDefaults(binding.spec.matchResources) }),
  validate: validator((binding) => checkBinding(binding.at("spec"))),
  isNewGeneration: (binding, old) => binding.spec !== old.spec,
  columns: [
    NAME,
    text("PolicyName", ({ spec }) => spec.policyName ?? ""),
    text("ParamRef", ({ spec }) => paramCell(spec.paramRef)),
    AGE,
  ],
};

function paramCell(reference: T.ParamRef | undefined): string {
  if (!reference) return UNSET;
  return reference.name ? `${reference.namespace ?? "*"}/${reference.name}` : selectorCell(reference.selector);
}

function checkMatch(match: Field<T.MatchResources>): void {
  checkMatching(match);
  match.at("resourceRules").each(checkRule);
  match.at("excludeResourceRules").each(checkRule);
}

function checkPolicy(spec: Field<T.ValidatingAdmissionPolicySpec>): void {
  spec.at("failurePolicy").oneOf(["Fail", "Ignore"]);
  spec.at("paramKind").ifSet((kind) => {
    kind.at("apiVersion").required();
    kind.at("kind").required();
  });
  spec
    .at("matchConstraints")
    .required()
    .ifSet((match) => {
      checkMatch(match);
      match.at("resourceRules").required();
    });
  checkMatchConditions(spec.at("matchConditions"));
  spec.at("variables").each((variable) => {
    variable
      .at("name")
      .required("name is not specified")
      .is((name) => (/^[A-Za-z_]\w*$/.test(name) ? [] : ["must be a valid CEL identifier"]));
    checkExpression(variable.at("expression").required("expression is not specified"), DYN);
  });
  if (!spec.value.validations && !spec.value.auditAnnotations) {
    for (const key of ["validations", "auditAnnotations"] as const)
      spec.at(key).missing("validations or auditAnnotations must contain at least one item");
  }
  spec.at("validations").each((validation) => {
    checkExpression(validation.at("expression").required("expression is not specified"), BOOL);
    checkExpression(validation.at("messageExpression"), STRING);
    validation
      .at("message")
      .is((message) => (message.trim().includes("\n") ? ["message must not contain line breaks"] : []));
    validation.at("reason").oneOf(Object.keys(DENIAL_CODES));
  });
}

function checkBinding(spec: Field<T.ValidatingAdmissionPolicyBindingSpec>): void {
  spec.at("policyName").required().is(checkDnsSubdomain);
  spec.at("paramRef").ifSet((reference) => {
    const { name, selector } = reference.value;
    if (name && selector) reference.at("name").forbidden("name and selector are mutually exclusive");
    if (!name && !selector) reference.missing("one of name or selector must be specified");
    reference.at("selector").ifSet(checkLabelSelector);
    reference.at("parameterNotFoundAction").required().oneOf(["Deny", "Allow"]);
  });
  spec.at("matchResources").ifSet(checkMatch);
  const actions = spec.at("validationActions").required("at least one validation action is required");
  actions.each((action) => action.oneOf(["Audit", "Deny", "Warn"]));
  if (actions.value?.includes("Deny") && actions.value.includes("Warn")) {
    actions.invalid(
      "must not contain both Deny and Warn (repeating the same validation failure information in the API response and headers serves no purpose)",
    );
  }
}
