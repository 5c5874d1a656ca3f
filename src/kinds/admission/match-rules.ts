// How webhooks and policies say which requests they want.
import type { MatchResources, RuleWithOperations } from "../../api/generated/types.ts";
import { amendEach } from "../amend.ts";
import type { Field } from "../field.ts";
import { checkLabelSelector } from "../selectors.ts";

type Matching = Pick<MatchResources, "matchPolicy" | "namespaceSelector" | "objectSelector">;

export const MATCH_DEFAULTS = { matchPolicy: "Equivalent", namespaceSelector: {}, objectSelector: {} } as const;

export const withScopes = <Rule extends RuleWithOperations>(
  rules: readonly Rule[] | undefined,
): readonly Rule[] | undefined => amendEach(rules, (rule) => (rule.scope ? rule : { ...rule, scope: "*" }));

export function checkMatching(matching: Field<Matching>): void {
  matching.at("matchPolicy").oneOf(["Equivalent", "Exact"]);
  matching.at("namespaceSelector").ifSet(checkLabelSelector);
  matching.at("objectSelector").ifSet(checkLabelSelector);
}

export function checkRule(rule: Field<RuleWithOperations>): void {
  const things = { operations: "operations", apiGroups: "API groups", apiVersions: "API versions" };
  for (const key of ["operations", "apiGroups", "apiVersions"] as const) {
    const listed: readonly string[] = rule.at(key).required().value ?? [];
    if (listed.length > 1 && listed.includes("*"))
      rule.at(key).invalid(`if '*' is present, must not specify other ${things[key]}`);
  }
  rule.at("operations").each((operation) => operation.oneOf(["*", "CONNECT", "CREATE", "DELETE", "UPDATE"]));
  rule.at("resources").required();
  rule.at("scope").oneOf(["*", "Cluster", "Namespaced"]);
}
