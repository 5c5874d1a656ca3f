import type { Budget, Variables } from "../../api/cel/evaluate.ts";
import { fromJson } from "../../api/cel/from-json.ts";
import { AUTHORIZER, type Question } from "../../api/cel/library/authorizer.ts";
import { newBudget, run } from "../../api/cel/program.ts";
import { CelError, type Value } from "../../api/cel/values.ts";
import { aggregate } from "../../api/errors.ts";
import { Namespaces } from "../../api/generated/resources.ts";
import type { MatchCondition, SubjectAccessReviewStatus } from "../../api/generated/types.ts";
import { programOf } from "../../kinds/admission/expressions.ts";
import type { Store } from "../../store/store.ts";
import { decide } from "../rbac/authorize.ts";
import { accountGroups, accountUsername, CONTROLLER_MANAGER } from "../rbac/users.ts";
import type { User } from "../request.ts";
import type { AdmissionRequest } from "./admission-request.ts";

/** What the expressions of a policy or a webhook can read of a request. */
export function variablesOf(store: Store, { object, oldObject, ...request }: AdmissionRequest): Variables {
  const { resource, subResource: subresource, namespace, name, userInfo } = request;
  const inNamespace = (object ?? oldObject)?.metadata.namespace;
  return {
    object: fromJson(object),
    oldObject: fromJson(oldObject),
    request: fromJson(request),
    namespaceObject: fromJson(inNamespace && store.get(Namespaces, { name: inNamespace })),
    authorizer: AUTHORIZER.of({
      question: {},
      request: { ...resource, subresource, namespace, name },
      ask: (verb, question) => answer(store, userInfo, verb, question),
    }),
  };
}

function answer(store: Store, sender: User, verb: string, question: Question): SubjectAccessReviewStatus {
  const { account, path, group = "", resource = "", ...target } = question;
  const user = account ? { username: accountUsername(account), groups: accountGroups(account) } : sender;
  if (user === CONTROLLER_MANAGER) return { allowed: true };
  return decide(store, user, path === undefined ? { ...target, verb, group, resource } : { verb, path });
}

/** A failure names the expression that it came from. */
export function resultOf(
  holder: { readonly expression: string },
  variables: Variables,
  budget: Budget,
): Value | CelError {
  const result = run(programOf(holder), variables, budget);
  return result instanceof CelError
    ? new CelError(`expression '${holder.expression.trim()}' resulted in error: ${result.message}`)
    : result;
}

/** One condition that is false outweighs any that fail. */
export function meetsConditions(conditions: readonly MatchCondition[], variables: Variables): boolean | CelError {
  const budget = newBudget();
  const results = conditions.map((condition) => resultOf(condition, variables, budget));
  const failures = results.flatMap((result) => (result instanceof CelError ? [result.message] : []));
  return !results.includes(false) && (failures.length === 0 || new CelError(aggregate(failures)));
}
