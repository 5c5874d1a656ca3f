import { ClusterRoleBindings, ClusterRoles, RoleBindings, Roles } from "../../api/generated/resources.ts";
import type * as T from "../../api/generated/types.ts";
import { checkDnsSubdomain, checkPathSegment } from "../../api/names.ts";
import type { Resource } from "../../api/resource.ts";
import { jsonEqual } from "../../base/json.ts";
import { amend, amendEach } from "../amend.ts";
import { AGE, NAME, text, wide } from "../columns.ts";
import { type Field, validator } from "../field.ts";
import { goStruct } from "../go-values.ts";
import type { Kind } from "../kind.ts";
import { checkLabelSelector } from "../selectors.ts";

const GROUP = "rbac.authorization.k8s.io";
const checkName = (name: string): readonly string[] => checkPathSegment(name);

function checkRule(rule: Field<T.PolicyRule>, isNamespaced: boolean): void {
  const { nonResourceURLs, apiGroups, resources, resourceNames } = rule.value;
  rule.at("verbs").required("verbs must contain at least one value");
  if (nonResourceURLs) {
    if (isNamespaced) rule.at("nonResourceURLs").invalid("namespaced rules cannot apply to non-resource URLs");
    if (apiGroups || resources || resourceNames)
      rule.at("nonResourceURLs").invalid("rules cannot apply to both regular resources and non-resource URLs");
  } else {
    rule.at("apiGroups").required("resource rules must supply at least one api group");
    rule.at("resources").required("resource rules must supply at least one resource");
  }
}

function roleKind<R extends T.ClusterRole>(resource: Resource<R>): Kind<R> {
  return {
    resource,
    createsOnUpdate: true,
    checkName,
    validate: validator<T.ClusterRole>((role) => {
      role.at("rules").each((rule) => checkRule(rule, resource.namespaced));
      role.at("aggregationRule").ifSet((rule) =>
        rule
          .at("clusterRoleSelectors")
          .required("at least one clusterRoleSelector required if aggregationRule is non-nil")
          .each((selector) => {
            if (!selector.passes(checkLabelSelector)) selector.invalid("invalid label selector.", null);
          }),
      );
    }),
  };
}

function checkSubject(subject: Field<T.Subject>, isNamespaced: boolean): void {
  const { kind } = subject.value;
  const name = subject.at("name").required();
  if (kind === "ServiceAccount") {
    name.is(checkDnsSubdomain);
    subject.at("apiGroup").oneOf([""]);
    if (!isNamespaced) subject.at("namespace").required();
  } else if (kind === "User" || kind === "Group") subject.at("apiGroup").oneOf([GROUP]);
  else subject.at("kind").oneOf(["ServiceAccount", "User", "Group"]);
}

const subjectsCell =
  (wanted: string) =>
  ({ subjects = [] }: T.RoleBinding): string =>
    subjects
      .filter(({ kind }) => kind === wanted)
      .map(({ name, namespace = "" }) => (wanted === "ServiceAccount" ? `${namespace}/${name}` : name))
      .join(", ");

function bindingKind(resource: Resource<T.RoleBinding>): Kind<T.RoleBinding> {
  return {
    resource,
    createsOnUpdate: true,
    checkName,
    defaults: (binding) =>
      amend(binding, {
        subjects: amendEach(binding.subjects, (subject) =>
          amend(subject, {
            apiGroup: subject.apiGroup ?? (subject.kind === "User" || subject.kind === "Group" ? GROUP : undefined),
          }),
        ),
        roleRef: amend(binding.roleRef, { apiGroup: binding.roleRef.apiGroup || GROUP }),
      }),
    validate: validator((binding, old) => {
      const role = binding.at("roleRef");
      role.at("apiGroup").oneOf([GROUP]);
      role.at("kind").oneOf(resource.namespaced ? ["Role", "ClusterRole"] : ["ClusterRole"]);
      role.at("name").required().is(checkName);
      binding.at("subjects").each((subject) => checkSubject(subject, resource.namespaced));
      if (old && !jsonEqual(role.value, old.roleRef))
        role.invalid("cannot change roleRef", goStruct("rbac.v1.RoleRef", role.value));
    }),
    columns: [
      NAME,
      text("Role", ({ roleRef }) => `${roleRef.kind}/${roleRef.name}`),
      AGE,
      wide("Users", subjectsCell("User")),
      wide("Groups", subjectsCell("Group")),
      wide("ServiceAccounts", subjectsCell("ServiceAccount")),
    ],
  };
}

export const RBAC_KINDS: readonly Kind[] = [
  roleKind(Roles),
  roleKind(ClusterRoles),
  bindingKind(RoleBindings),
  bindingKind(ClusterRoleBindings),
];
