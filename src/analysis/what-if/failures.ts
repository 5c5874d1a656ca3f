// Which failures to try.
import { Nodes, Pods } from "../../api/generated/resources.ts";
import type { Node, Pod } from "../../api/generated/types.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { labelValue } from "../../api/selector.ts";
import { LABELS } from "../../api/well-known.ts";
import { compareText, distinct, groupBy } from "../../base/collections.ts";
import type { Store } from "../../store/store.ts";
import { workloadIdOf } from "../plan/workloads.ts";
import { belongsToNode, isUp } from "./rehearsal.ts";

/** In place of a label: each node is a domain of its own. */
export const BY_NODE = "node";

export const USUAL_DOMAINS: readonly string[] = [BY_NODE, LABELS.zone];

const MOST_COMBINATIONS = 2000;

/** The names of nodes, by their domain. */
export type Domains = ReadonlyMap<string, readonly string[]>;

/** Of the nodes that work. */
export function domainsOf(store: Store, by: string): Domains {
  const domainOf = ({ metadata }: Node): string | undefined =>
    by === BY_NODE ? metadata.name : labelValue(metadata.labels, by);
  const nodes = store.list(Nodes).filter((node) => isNodeReady(node) && domainOf(node) !== undefined);
  const domains = [...groupBy(nodes, (node) => domainOf(node) ?? "")].sort(([a], [b]) => compareText(a, b));
  return new Map(domains.map(([domain, members]) => [domain, members.map(({ metadata }) => metadata.name)]));
}

export const nodesIn = (domains: Domains, names: readonly string[]): string[] =>
  names.flatMap((name) => domains.get(name) ?? []);

/** Makes the function that gives the domains in which some pods are, the one with most of them first. */
export function fullestFirst(domains: Domains): (pods: readonly Pod[]) => string[] {
  const domainOfNode = new Map([...domains].flatMap(([domain, nodes]) => nodes.map((node) => [node, domain] as const)));
  return (pods) =>
    [
      ...groupBy(
        pods.flatMap(({ spec }) => domainOfNode.get(spec.nodeName ?? "") ?? []),
        String,
      ),
    ]
      .sort(([a, inA], [b, inB]) => inB.length - inA.length || compareText(a, b))
      .map(([domain]) => domain);
}

/**
 * Sets of `size` domains. When there are too many to try, these are the worst set for each workload, and for the
 * cluster: those that hold most of its pods. So a workload that some failure would wipe out is always found.
 */
export function failuresOf(store: Store, domains: Domains, size: number): { failures: string[][]; possible: number } {
  const names = [...domains.keys()];
  if (size > names.length) return { failures: [], possible: 0 };
  let possible = 1;
  for (let taken = 0; taken < size; taken++) possible = Math.round((possible * (names.length - taken)) / (taken + 1));
  if (size === 1 || possible <= MOST_COMBINATIONS) return { failures: combinations(names, size), possible };

  const homesOf = fullestFirst(domains);
  const pods = store.list(Pods).filter((pod) => isUp(pod) && !belongsToNode(pod));
  const fullest = distinct([...homesOf(pods), ...names]).slice(0, size);
  const worst = [...groupBy(pods, (pod) => workloadIdOf(store, pod)).values()].map((own) =>
    distinct([...homesOf(own), ...fullest]),
  );
  const sets = [fullest, ...worst].map((each) => each.slice(0, size).sort());
  return { failures: [...new Map(sets.map((set) => [set.join(), set])).values()].sort(), possible };
}

function combinations(names: readonly string[], size: number, from = 0): string[][] {
  if (size === 0) return [[]];
  return names
    .slice(from, names.length - size + 1)
    .flatMap((name, at) => combinations(names, size - 1, from + at + 1).map((rest) => [name, ...rest]));
}
