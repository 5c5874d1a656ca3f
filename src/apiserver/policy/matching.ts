// Whether a webhook or a policy wants a request, and in which version.
import { MutatingWebhookConfigurations, Namespaces } from "../../api/generated/resources.ts";
import type { MatchResources, NamedRuleWithOperations } from "../../api/generated/types.ts";
import type { KubeObject } from "../../api/object.ts";
import { matches, selectorOf } from "../../api/selector.ts";
import { groupBy } from "../../base/collections.ts";
import { memoize } from "../../base/memoize.ts";
import { catalogView } from "../../kinds/catalog.ts";
import type { Kind } from "../../kinds/kind.ts";
import type { Admission } from "../admission/plugin.ts";
import { listsOrAll } from "../rbac/rules.ts";
import { storedResourceOf } from "../versions.ts";

export function requestedKind({ resource, options, world }: Admission): Kind {
  return options.version ?? world.store.view(catalogView).of(resource);
}

/** The version in which the request is wanted, if it is. Without rules, any resource is. */
export function matchedKind(match: MatchResources, object: KubeObject, admission: Admission): Kind | undefined {
  // Webhooks and policies cannot judge each other, so a broken one can always be removed.
  if (admission.resource.group === MutatingWebhookConfigurations.group) return undefined;
  const { resourceRules, excludeResourceRules } = match;
  const kind = resourceRules ? kindInRules(resourceRules, match, object, admission) : requestedKind(admission);
  if (!kind || (excludeResourceRules && kindInRules(excludeResourceRules, match, object, admission))) return undefined;
  return selects(match, object, admission) ? kind : undefined;
}

function kindInRules(
  rules: readonly NamedRuleWithOperations[],
  { matchPolicy }: MatchResources,
  object: KubeObject,
  admission: Admission,
): Kind | undefined {
  const isNamed = (kind: Kind): boolean => rules.some((rule) => ruleNames(rule, kind, object, admission));
  const requested = requestedKind(admission);
  if (isNamed(requested)) return requested;
  if (matchPolicy === "Exact") return undefined;
  return versionsOf(admission.world.store.view(catalogView).all()).get(admission.resource.id)?.find(isNamed);
}

const versionsOf = memoize((kinds: readonly Kind[]) => groupBy(kinds, (kind) => storedResourceOf(kind).id));

function ruleNames(
  rule: NamedRuleWithOperations,
  { resource }: Kind,
  { metadata }: KubeObject,
  { operation, options }: Admission,
): boolean {
  const { scope = "*", resources = [], resourceNames } = rule;
  const namesResource = (entry: string): boolean => {
    const [plural = "", subresource = ""] = entry.split("/");
    return listsOrAll([plural], resource.plural) && listsOrAll([subresource], options.subresource ?? "");
  };
  return (
    listsOrAll(rule.operations, operation) &&
    listsOrAll(rule.apiGroups, resource.group) &&
    listsOrAll(rule.apiVersions, resource.version) &&
    (scope === "*" || (scope === "Namespaced") === resource.namespaced) &&
    resources.some(namesResource) &&
    (resourceNames?.includes(metadata.name) ?? true)
  );
}

function selects(
  { namespaceSelector = {}, objectSelector = {} }: MatchResources,
  object: KubeObject,
  { resource, old, world }: Admission,
): boolean {
  const name = object.metadata.namespace;
  const namespace = resource === Namespaces ? object : name ? world.store.get(Namespaces, { name }) : undefined;
  if (namespace && !matches(selectorOf(namespaceSelector), namespace.metadata.labels)) return false;
  return [object, old].some((each) => each && matches(selectorOf(objectSelector), each.metadata.labels));
}
