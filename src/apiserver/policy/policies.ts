// ValidatingAdmissionPolicy: rules in CEL that need no server, and so hold offline too.
import type { Budget, Variables } from "../../api/cel/evaluate.ts";
import { fromJson } from "../../api/cel/from-json.ts";
import { messageFrom, newBudget, run } from "../../api/cel/program.ts";
import { boxedType, CelError, fail, type Value } from "../../api/cel/values.ts";
import { ApiError, refused } from "../../api/errors.ts";
import { ValidatingAdmissionPolicies, ValidatingAdmissionPolicyBindings } from "../../api/generated/resources.ts";
import type * as T from "../../api/generated/types.ts";
import type { KubeObject } from "../../api/object.ts";
import { groupOf } from "../../api/resource.ts";
import { selectorOf } from "../../api/selector.ts";
import { entryOf } from "../../base/collections.ts";
import { memoize } from "../../base/memoize.ts";
import { compileForAdmission, programOf } from "../../kinds/admission/expressions.ts";
import { DENIAL_CODES } from "../../kinds/admission/policies.ts";
import { catalogView } from "../../kinds/catalog.ts";
import { select } from "../../store/select.ts";
import type { Store } from "../../store/store.ts";
import type { Admission, AdmissionPlugin } from "../admission/plugin.ts";
import { fromStored, storedResourceOf } from "../versions.ts";
import { admissionRequest } from "./admission-request.ts";
import { inNameOrder } from "./in-name-order.ts";
import { meetsConditions, resultOf, variablesOf } from "./inspection.ts";
import { matchedKind } from "./matching.ts";

type Policy = T.ValidatingAdmissionPolicySpec;
type Binding = T.ValidatingAdmissionPolicyBindingSpec;

interface Violation {
  readonly message: string;
  readonly reason?: string | undefined;
}

const bindingsIn = inNameOrder(ValidatingAdmissionPolicyBindings);

export const admissionPolicies: AdmissionPlugin = {
  validate(object, admission) {
    const { store } = admission.world;
    for (const { metadata, spec: binding } of bindingsIn(store)) {
      const policy = store.get(ValidatingAdmissionPolicies, { name: binding.policyName ?? "" })?.spec;
      const kind = policy?.matchConstraints && matchedKind(policy.matchConstraints, object, admission);
      if (!kind || (binding.matchResources && !matchedKind(binding.matchResources, object, admission))) continue;
      const who = `ValidatingAdmissionPolicy '${binding.policyName}' with binding '${metadata.name}'`;
      const params = paramsOf(store, policy, binding, object.metadata.namespace);
      if (typeof params === "string") {
        if (policy.failurePolicy !== "Ignore") deny(who, { message: params }, object, admission);
        continue;
      }
      const variables = variablesOf(store, admissionRequest(kind, object, admission));
      for (const violation of params.flatMap((param) =>
        violationsOf(policy, { ...variables, params: fromJson(param) }),
      )) {
        if (binding.validationActions?.includes("Deny")) deny(who, violation, object, admission);
        if (binding.validationActions?.includes("Warn"))
          admission.options.warn?.(`Validation failed for ${who}: ${violation.message}`);
      }
    }
  },
};

function deny(
  who: string,
  { message, reason = "Invalid" }: Violation,
  { metadata }: KubeObject,
  { resource }: Admission,
): never {
  const why = `${who} denied request: ${message}`;
  const refusal = refused(resource, metadata.name, why);
  throw new ApiError(DENIAL_CODES[reason] ?? 422, reason, refusal.message, {
    ...refusal.details,
    causes: [{ message: why }],
  });
}

/** The objects that a binding runs its policy with, or why it cannot run. */
function paramsOf(
  store: Store,
  { paramKind }: Policy,
  { paramRef }: Binding,
  home: string | undefined,
): readonly (KubeObject | null)[] | string {
  if (!paramKind || !paramRef) return [null];
  const { apiVersion = "", kind: name = "" } = paramKind;
  const kind = store.view(catalogView).named(apiVersion, name);
  if (!kind) {
    const type = `${groupOf(apiVersion) ? "" : "/"}${apiVersion}, Kind=${name}`;
    return `failed to configure policy: failed to find resource referenced by paramKind: '${type}'`;
  }
  const resource = storedResourceOf(kind);
  const namespace = resource.namespaced ? (paramRef.namespace ?? home) : undefined;
  if (resource.namespaced && !namespace) {
    return "failed to configure binding: cannot use namespaced paramRef in policy binding that matches cluster-scoped resources";
  }
  const found = paramRef.name
    ? [store.get(resource, { namespace, name: paramRef.name }) ?? []].flat()
    : select(store, resource, namespace, selectorOf(paramRef.selector));
  if (found.length > 0 || paramRef.parameterNotFoundAction === "Allow")
    return found.map((param) => fromStored(kind, param));
  return "failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction";
}

const messageProgramOf = memoize(({ messageExpression }: T.Validation) =>
  messageExpression ? compileForAdmission(messageExpression) : undefined,
);

function violationsOf(policy: Policy, given: Variables): Violation[] {
  const budget = newBudget();
  const variables = withComposed(policy.variables ?? [], given, budget);
  const failed = ({ message }: CelError): Violation[] => (policy.failurePolicy === "Ignore" ? [] : [{ message }]);
  const applies = meetsConditions(policy.matchConditions ?? [], variables);
  if (applies !== true) return applies ? failed(applies) : [];
  return (policy.validations ?? []).flatMap((validation) => {
    const result = resultOf(validation, variables, budget);
    if (result instanceof CelError) return failed(result);
    if (result === true) return [];
    const message = messageFrom(messageProgramOf(validation), variables, budget) ?? validation.message?.trim();
    return [{ message: message ?? `failed expression: ${validation.expression.trim()}`, reason: validation.reason }];
  });
}

const COMPOSED = boxedType<(name: string) => Value | undefined>("kubernetes.variables", {
  field: (read, name) => read(name),
});

/** Adds `variables`. Each is worked out when it is first read, and sees only those before it. */
function withComposed(
  definitions: readonly T.Variable[],
  given: Variables,
  budget: Budget,
  known = new Map<string, Value | CelError>(),
): Variables {
  const read = (name: string): Value | undefined => {
    const at = definitions.findIndex((variable) => variable.name === name);
    const definition = definitions[at];
    if (!definition) return undefined;
    const result = entryOf(known, name, () =>
      run(programOf(definition), withComposed(definitions.slice(0, at), given, budget, known), budget),
    );
    return result instanceof CelError
      ? fail(`composited variable "${name}" fails to evaluate: ${result.message}`)
      : result;
  };
  return { ...given, variables: COMPOSED.of(read) };
}
