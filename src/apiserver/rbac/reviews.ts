// The kinds that are questions about access: they are answered, never stored.
import { badRequest, InvalidError } from "../../api/errors.ts";
import { invalid } from "../../api/field-error.ts";
import {
  LocalSubjectAccessReviews,
  SelfSubjectAccessReviews,
  SelfSubjectReviews,
  SelfSubjectRulesReviews,
  SubjectAccessReviews,
} from "../../api/generated/resources.ts";
import type {
  SubjectAccessReviewSpec,
  SubjectAccessReviewStatus,
  SubjectRulesReviewStatus,
} from "../../api/generated/types.ts";
import type { KubeObject } from "../../api/object.ts";
import { isOf } from "../../api/resource.ts";
import type { Store } from "../../store/store.ts";
import type { User } from "../request.ts";
import { decide } from "./authorize.ts";
import { rightsOf } from "./bindings.ts";
import type { Access } from "./rules.ts";

/** The status that answers a review, or nothing for an object of another kind. */
export function answerReview(
  store: Store,
  review: KubeObject,
  user: User,
  namespace: string | undefined,
): object | undefined {
  if (isOf(SelfSubjectReviews, review)) return { userInfo: user };
  if (isOf(SelfSubjectRulesReviews, review)) return rulesHeld(store, user, review.spec.namespace);
  if (isOf(SelfSubjectAccessReviews, review)) return decide(store, user, accessIn(review.spec));
  if (isOf(SubjectAccessReviews, review)) return decideForOther(store, review.spec);
  if (!isOf(LocalSubjectAccessReviews, review)) return undefined;
  const asked = review.spec.resourceAttributes?.namespace ?? "";
  if (asked !== namespace) refuse("spec.resourceAttributes.namespace", asked, "must match metadata.namespace");
  return decideForOther(store, review.spec);
}

function refuse(field: string, value: unknown, detail: string): never {
  throw new InvalidError({ group: "", kind: "" }, "", [invalid(field, value, detail)]);
}

function decideForOther(store: Store, spec: SubjectAccessReviewSpec): SubjectAccessReviewStatus {
  const { user: username = "", groups = [] } = spec;
  if (!username && groups.length === 0) refuse("spec.user", "", "at least one of user or group must be specified");
  return decide(store, { username, groups }, accessIn(spec));
}

function accessIn({ resourceAttributes: resource, nonResourceAttributes: other }: SubjectAccessReviewSpec): Access {
  if (resource && other) {
    refuse("spec.nonResourceAttributes", other, "cannot be specified in combination with resourceAttributes");
  }
  if (resource)
    return { ...resource, verb: resource.verb ?? "", group: resource.group ?? "", resource: resource.resource ?? "" };
  if (other) return { verb: other.verb ?? "", path: other.path ?? "" };
  return refuse(
    "spec.resourceAttributes",
    null,
    "exactly one of nonResourceAttributes or resourceAttributes must be specified",
  );
}

function rulesHeld(store: Store, user: User, namespace: string | undefined): SubjectRulesReviewStatus {
  if (!namespace) throw badRequest("no namespace on request");
  const { rules, missing } = rightsOf(store, user, namespace);
  return {
    resourceRules: rules.filter(({ resources }) => resources).map(({ nonResourceURLs: _, ...rule }) => rule),
    nonResourceRules: rules.flatMap(({ verbs, nonResourceURLs }) =>
      nonResourceURLs ? [{ verbs, nonResourceURLs }] : [],
    ),
    incomplete: false,
    evaluationError: missing.join(", ") || undefined,
  };
}
