import type { Node, NodeSelector, NodeSelectorTerm, PodSpec } from "./generated/types.ts";
import { matches, meets, selectorOfLabels } from "./selector.ts";

/** A term's requirements must all hold. A term with none matches no node. */
export function matchesTerm({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm, node: Node): boolean {
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matches(matchExpressions, node.metadata.labels) &&
    matchFields.every((field) => meets(field, field.key === "metadata.name" ? node.metadata.name : ""))
  );
}

/** One term is enough. */
export function matchesNodeSelector({ nodeSelectorTerms }: NodeSelector, node: Node): boolean {
  return nodeSelectorTerms?.some((term) => matchesTerm(term, node)) ?? false;
}

/** Whether a node meets both a pod's `nodeSelector` and its required node affinity. */
export function acceptsNode({ nodeSelector, affinity }: PodSpec, node: Node): boolean {
  const required = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return (
    (!nodeSelector || matches(selectorOfLabels(nodeSelector), node.metadata.labels)) &&
    (!required || matchesNodeSelector(required, node))
  );
}
