import { Nodes } from "../../../api/generated/resources.ts";
import type { NodeSelectorTerm } from "../../../api/generated/types.ts";
import { acceptsNode, matchesTerm } from "../../../api/node-selector.ts";
import { formatRequirement } from "../../../api/selector.ts";
import { barringTaints } from "../../../api/taints.ts";
import { valueAt } from "../../../base/json.ts";
import { counted, listed } from "../../../base/wording.ts";
import { slipBetweenKeys } from "../../fixes/near-miss.ts";
import { REQUIRED } from "../../fixes/placement/terms.ts";
import { remedy } from "../../fixes/remedy.ts";
import { inSpec } from "../../plan/workloads.ts";
import type { Rule } from "../rule.ts";

const excludes = ({ matchExpressions = [] }: NodeSelectorTerm): boolean =>
  matchExpressions.every(({ operator }) => operator === "NotIn" || operator === "DoesNotExist");

/** Terms that ask for the same key, or its other spelling, are alternatives on purpose. */
function areAlternatives(terms: readonly NodeSelectorTerm[]): boolean {
  const keys = terms.map(({ matchExpressions = [] }) => matchExpressions.map(({ key }) => key));
  const overlap = keys.some((own, at) =>
    keys
      .slice(at + 1)
      .flat()
      .some((other) => own.some((key) => Number.isFinite(slipBetweenKeys(key, other)))),
  );
  return overlap && !terms.every(excludes);
}

export const oredTerms: Rule = {
  name: "ored-terms",
  severity: "warning",
  description: "Node affinity rules that were meant to hold together stand in separate terms, of which one is enough.",
  ofWorkload(workload, scene) {
    const { id, spec, running } = workload;
    const terms = spec.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [];
    if (terms.length < 2 || terms.some((term) => term.matchFields || !term.matchExpressions) || areAlternatives(terms))
      return undefined;
    const open = scene.cluster.store
      .list(Nodes)
      .filter((node) => acceptsNode(spec, node) && barringTaints(node.spec.taints, spec.tolerations).length === 0);
    const leaks = open
      .filter((node) => !terms.every((term) => matchesTerm(term, node)))
      .map(({ metadata }) => metadata.name);
    // Where no node could meet all the terms, the author cannot have meant that; but an exclusion is no alternative.
    if (leaks.length === 0 || (leaks.length === open.length && !terms.every(excludes))) return undefined;
    return {
      object: id,
      account() {
        const path = inSpec(workload, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms");
        const rules = terms.map(({ matchExpressions = [] }) => matchExpressions.map(formatRequirement).join(" and "));
        const strays = running.filter((pod) => leaks.includes(pod.spec.nodeName ?? "")).length;
        const moved = terms
          .slice(1)
          .flatMap((_, at) => [valueAt(scene.manifestOf(id), [...path, at + 1, "matchExpressions"])].flat());
        const edits = [
          ...moved.map((item) => ({ append: [...path, 0, "matchExpressions"], item })),
          ...terms.slice(1).map(() => ({ remove: [...path, 1] })),
        ];
        return {
          path: [...path, 1],
          headline: "its node affinity lets pods onto nodes that one of its rules excludes",
          details: [
            `separate nodeSelectorTerms are ORed: a node needs only ${rules.join(", or ")}`,
            `${listed(leaks.sort())} ${leaks.length === 1 ? "passes" : "pass"} by meeting just some of them${strays > 0 ? `, and ${counted(strays, "pod runs", "pods run")} there` : ""}`,
          ],
          remedies: [
            remedy(
              terms.every(excludes) ? "correction" : "adjustment",
              "Put the rules into one term, so that all must hold",
              id,
              ...edits,
            ),
          ],
        };
      },
    };
  },
};
