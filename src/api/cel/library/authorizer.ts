// `authorizer.group("apps").resource("deployments").check("update").allowed()`: each step adds to a question.
import type { SubjectAccessReviewStatus } from "../../generated/types.ts";
import type { Name } from "../../object.ts";
import { BOOL, type Boxed, boxedType, STRING } from "../values.ts";
import { type Overload, overload } from "./overload.ts";

const ATTRIBUTES = ["path", "group", "resource", "subresource", "namespace", "name"] as const;

export interface Question extends Partial<Readonly<Record<(typeof ATTRIBUTES)[number], string | undefined>>> {
  /** In place of the user who sent the request. */
  readonly account?: Name | undefined;
}

interface Authorizer {
  readonly question: Question;
  /** What the request under admission is for. */
  readonly request: Question;
  ask(verb: string, question: Question): SubjectAccessReviewStatus;
}

export const AUTHORIZER = boxedType<Authorizer>("kubernetes.authorization.Authorizer", {
  field: (authorizer, name): Boxed<Authorizer> | undefined =>
    name === "requestResource" ? asking(authorizer, authorizer.request) : undefined,
});

function asking(authorizer: Authorizer, more: Question): Boxed<Authorizer> {
  return AUTHORIZER.of({ ...authorizer, question: { ...authorizer.question, ...more } });
}

export function authorizerLibrary(): Overload[] {
  const DECISION = boxedType<SubjectAccessReviewStatus>("kubernetes.authorization.Decision");
  return [
    ...[...ATTRIBUTES, "fieldSelector", "labelSelector"].map((key) =>
      overload(`.${key}`, [AUTHORIZER, STRING], AUTHORIZER, (authorizer, value) =>
        asking(authorizer, { [key]: value }),
      ),
    ),
    overload(".serviceAccount", [AUTHORIZER, STRING, STRING], AUTHORIZER, (authorizer, namespace, name) =>
      asking(authorizer, { account: { namespace, name } }),
    ),
    overload(".check", [AUTHORIZER, STRING], DECISION, ({ ask, question }, verb) => DECISION.of(ask(verb, question))),
    overload(".allowed", [DECISION], BOOL, ({ allowed }) => allowed),
    overload(".reason", [DECISION], STRING, ({ reason = "" }) => reason),
    overload(".errored", [DECISION], BOOL, ({ evaluationError }) => evaluationError !== undefined),
    overload(".error", [DECISION], STRING, ({ evaluationError = "" }) => evaluationError),
  ];
}
