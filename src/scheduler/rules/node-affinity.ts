import type { Node, NodeSelector, NodeSelectorTerm, Pod, PodSpec } from "../../api/generated/types.ts";
import { acceptsNode, matchesNodeSelector, matchesTerm } from "../../api/node-selector.ts";
import { labelValue, meets } from "../../api/selector.ts";
import { distinct, sumOf } from "../../base/collections.ts";
import type { Reason, Unmet } from "../reasons.ts";
import { type Failure, mismatch, type Rule, shareOfHighest } from "../rule.ts";
import { NODE_NAME } from "../state/node-table.ts";

const accepts = ({ spec }: Pod, node: Node): boolean => acceptsNode(spec, node);

const UNMATCHED = mismatch("node(s) didn't match Pod's node affinity/selector", accepts);
const UNMATCHED_ADDED: Failure = { texts: ["node(s) didn't match scheduler-enforced node affinity"], evictable: false };

/** The failure of every node that a pod's terms leave out by name. */
export const NOT_NAMED = mismatch("node(s) didn't satisfy plugin(s) [NodeAffinity]", accepts);

export const nodeAffinity: Rule = {
  name: "NodeAffinity",
  weight: 2,
  filter({ pod: { spec }, fleet: { table }, args }) {
    const required = requiredOf(spec);
    const added = args.addedAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
    if (!spec.nodeSelector && !required && !added) return undefined;
    const onlyNodes = namedNodes(required);
    return {
      scope: "labels",
      labelKeys: [...requiredLabelKeys(spec), ...labelKeysOfTerms(added?.nodeSelectorTerms)],
      onlyNodes,
      refusal: onlyNodes?.length === 0 ? "pod affinity terms conflict" : undefined,
      failure(row) {
        if (added && !matchesNodeSelector(added, table.at(row))) return UNMATCHED_ADDED;
        return acceptsNode(spec, table.at(row)) ? undefined : UNMATCHED;
      },
      reasons(row) {
        const node = table.at(row);
        return [
          ...selectorReasons(spec, node),
          ...termReasons(required, node, false),
          ...termReasons(added, node, true),
        ];
      },
    };
  },
  scorer({ pod, fleet: { table }, args }) {
    const preferred = [pod.spec.affinity?.nodeAffinity, args.addedAffinity].flatMap(
      (affinity) => affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [],
    );
    if (preferred.length === 0) return undefined;
    const liking = (node: Node): number =>
      sumOf(preferred, ({ weight, preference }) => (matchesTerm(preference, node) ? weight : 0));
    return {
      scope: "relative",
      labelKeys: labelKeysOfTerms(preferred.map(({ preference }) => preference)),
      scores: (groups) => shareOfHighest(groups.map(({ sample }) => liking(table.at(sample)))),
    };
  },
};

function requiredOf({ affinity }: PodSpec): NodeSelector | undefined {
  return affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
}

/** The labels on which `acceptsNode` rests. */
export function requiredLabelKeys(spec: PodSpec): string[] {
  return [...Object.keys(spec.nodeSelector ?? {}), ...labelKeysOfTerms(requiredOf(spec)?.nodeSelectorTerms)];
}

export function labelKeysOfTerms(terms: readonly NodeSelectorTerm[] = []): string[] {
  return terms.flatMap(({ matchExpressions = [], matchFields = [] }) => [
    ...matchExpressions.map(({ key }) => key),
    ...matchFields.map(() => NODE_NAME),
  ]);
}

/** The only nodes that can match, when each term names some: this is how a DaemonSet pins its pods. */
function namedNodes(required: NodeSelector | undefined): string[] | undefined {
  const names: string[] = [];
  if (!required?.nodeSelectorTerms?.length) return undefined;
  for (const { matchFields = [] } of required.nodeSelectorTerms) {
    const naming = matchFields.filter(({ key, operator }) => key === "metadata.name" && operator === "In");
    if (naming.length === 0) return undefined;
    names.push(...(naming[0]?.values ?? []).filter((name) => naming.every((field) => meets(field, name))));
  }
  return distinct(names);
}

function selectorReasons({ nodeSelector = {} }: PodSpec, node: Node): Reason[] {
  return Object.entries(nodeSelector).flatMap(([key, wanted]) => {
    const found = labelValue(node.metadata.labels, key);
    return found === wanted ? [] : [{ rule: "node-selector", key, wanted, found }];
  });
}

function termReasons(selector: NodeSelector | undefined, node: Node, added: boolean): Reason[] {
  if (!selector || matchesNodeSelector(selector, node)) return [];
  const unmetIn = ({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm): Unmet[] =>
    [
      ...matchExpressions.map((wanted) => ({ wanted, found: labelValue(node.metadata.labels, wanted.key) })),
      ...matchFields.map((wanted) => ({ wanted, found: node.metadata.name })),
    ].filter(({ wanted, found }) => !meets(wanted, found));
  return [{ rule: "node-affinity", terms: selector.nodeSelectorTerms?.map(unmetIn) ?? [], added }];
}
