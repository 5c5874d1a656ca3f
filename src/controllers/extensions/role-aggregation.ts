import { ClusterRoles } from "../../api/generated/resources.ts";
import type { ClusterRole, PolicyRule } from "../../api/generated/types.ts";
import { selectorOf } from "../../api/selector.ts";
import { compareText } from "../../base/collections.ts";
import { canonicalJson } from "../../base/json.ts";
import { index } from "../../store/indexes.ts";
import { select } from "../../store/select.ts";
import type { Store } from "../../store/store.ts";
import { type Controller, on, reconciling } from "../controller.ts";

const AGGREGATING = "aggregating";
const aggregatingRoles = index(ClusterRoles, ({ aggregationRule }) => aggregationRule && AGGREGATING);

/** Gives a ClusterRole such as `view` the rules of the roles that it selects. */
export const ROLE_AGGREGATION: Controller = {
  name: "role-aggregation",
  triggers: [
    on(ClusterRoles, (_before, _after, wake, { store }) => {
      for (const role of store.lookup(aggregatingRoles, AGGREGATING)) wake(role.metadata.name);
    }),
  ],
  reconcile: reconciling(ClusterRoles, (role, { store, api }) => {
    if (!role.aggregationRule) return;
    const rules = [...new Map(gathered(store, role, new Set()).map((rule) => [canonicalJson(rule), rule])).values()];
    api.write(ClusterRoles, { ...role, rules: rules.length > 0 ? rules : undefined });
  }),
};

/** Goes to the source of each rule, so that roles which select each other still settle. */
function gathered(store: Store, role: ClusterRole, seen: Set<ClusterRole>): readonly PolicyRule[] {
  if (seen.has(role)) return [];
  seen.add(role);
  if (!role.aggregationRule) return role.rules ?? [];
  return (role.aggregationRule.clusterRoleSelectors ?? [])
    .flatMap((selector) =>
      select(store, ClusterRoles, undefined, selectorOf(selector)).sort((a, b) =>
        compareText(a.metadata.name, b.metadata.name),
      ),
    )
    .flatMap((source) => gathered(store, source, seen));
}
