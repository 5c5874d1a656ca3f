import { Nodes } from "../../../api/generated/resources.ts";
import type { Pod } from "../../../api/generated/types.ts";
import { keyOf } from "../../../api/object.ts";
import { formatSelector, labelValue } from "../../../api/selector.ts";
import { distinct } from "../../../base/collections.ts";
import { listed } from "../../../base/wording.ts";
import { matching, topologyName } from "../../explain/wording.ts";
import { podsMatching, termsOf } from "../../fixes/placement/terms.ts";
import { remedy } from "../../fixes/remedy.ts";
import type { Account, Diagnosis, Rule } from "../rule.ts";

export const antiAffinityNamespaces: Rule = {
  name: "anti-affinity-namespaces",
  severity: "warning",
  description:
    "Pods land beside those that their anti-affinity names, because the term does not look in that namespace.",
  ofWorkload(workload, { cluster: { store } }) {
    const { id, namespace, spec, running } = workload;
    if (!spec.affinity?.podAntiAffinity || spec.nodeName) return undefined;
    return termsOf(workload, "podAntiAffinity").flatMap(({ term, path, isRequired }): Diagnosis[] => {
      const { labelSelector, topologyKey, namespaces, namespaceSelector } = term;
      if (!isRequired || namespaceSelector || !labelSelector) return [];
      const seen = namespaces ?? [namespace];
      // A list of namespaces leaves out others on purpose, but easily forgets the pod's own.
      const isOverlooked = ({ metadata: { namespace: where = "" } }: Pod): boolean =>
        !seen.includes(where) && (!namespaces || where === namespace);
      const overlooked = podsMatching(store, labelSelector).filter(isOverlooked);
      const domainOf = (pod: Pod): string | undefined =>
        labelValue(store.get(Nodes, { name: pod.spec.nodeName ?? "" })?.metadata.labels, topologyKey);
      const beside = overlooked.filter(
        (pod) => domainOf(pod) !== undefined && running.some((own) => own !== pod && domainOf(own) === domainOf(pod)),
      );
      if (beside.length === 0) return [];
      const to = distinct([...seen, ...overlooked.map(({ metadata }) => metadata.namespace ?? "")]).sort();
      const scope = namespaces
        ? `its namespaces list has only ${listed(namespaces)}, and not the pod's own`
        : `an empty or absent namespaces list means only the pod's own namespace, ${namespace}`;
      const account = (): Account => ({
        path: [...path, "namespaces"],
        headline: `its pods share a ${topologyName(topologyKey).replace("hostname", "node")} with pods that its anti-affinity names`,
        details: [
          `they run beside ${listed(beside.map(({ metadata }) => keyOf(metadata)).sort())}, ${matching(labelSelector)}`,
          `the podAntiAffinity does not see them: ${scope}`,
        ],
        remedies: [
          remedy("adjustment", `Let the podAntiAffinity look in ${listed(to)}`, id, {
            set: [...path, "namespaces"],
            to,
          }),
        ],
      });
      return [{ object: id, cause: `${formatSelector(labelSelector)} ${topologyKey} ${to}`, account }];
    });
  },
};
