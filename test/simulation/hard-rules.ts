// The hard rules of placement, by counting everything anew: slow, plain, and independent of the scheduler.
import { Nodes, Pods } from "../../src/api/generated/resources.ts";
import { acceptsNode } from "../../src/api/node-selector.ts";
import { isDeleting } from "../../src/api/object.ts";
import { isFinished } from "../../src/api/pod-state.ts";
import { milliValue } from "../../src/api/quantity.ts";
import { matches, selectorOf } from "../../src/api/selector.ts";
import { barringTaints, isTolerated } from "../../src/api/taints.ts";
import { TAINTS } from "../../src/api/well-known.ts";
import { countOf, sumOf } from "../../src/base/collections.ts";

export const cpuOf = ({ spec }) => milliValue(spec.containers[0].resources.requests.cpu);
const hasHostPort = ({ spec }) => spec.containers[0].ports !== undefined;
const termsOf = ({ spec }, sort) => spec.affinity?.[sort]?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
const picks = (holder, term, pod) =>
  holder.metadata.namespace === pod.metadata.namespace && matches(selectorOf(term.labelSelector), pod.metadata.labels);

/** The names of the rules that keep a pod off a node, the pod itself aside. */
export function brokenRules(store, pod, node) {
  const nodeOf = ({ spec }) => store.get(Nodes, { name: spec.nodeName ?? "" });
  const placed = store
    .list(Pods)
    .filter((each) => each.metadata.uid !== pod.metadata.uid && nodeOf(each) && !isFinished(each));
  const neighbours = placed.filter((each) => nodeOf(each) === node);
  const sharesDomain = (other, { topologyKey }, at = node) =>
    nodeOf(other).metadata.labels[topologyKey] === at.metadata.labels[topologyKey];
  const repels = (holder, target, other) =>
    termsOf(holder, "podAntiAffinity").some((term) => picks(holder, term, target) && sharesDomain(other, term));
  const isAttracted = (term) => {
    const partners = placed.filter((other) => picks(pod, term, other));
    return partners.length > 0 ? partners.some((other) => sharesDomain(other, term)) : picks(pod, term, pod);
  };
  const isEven = (constraint) => {
    const peers = placed.filter(
      (other) => picks(pod, constraint, other) && !isDeleting(other) && acceptsNode(pod.spec, nodeOf(other)),
    );
    const countAt = (at) => countOf(peers, (other) => sharesDomain(other, constraint, at));
    const eligible = store.list(Nodes).filter((each) => acceptsNode(pod.spec, each));
    return (
      countAt(node) + Number(picks(pod, constraint, pod)) - Math.min(...eligible.map(countAt)) <= constraint.maxSkew
    );
  };
  const { allocatable } = node.status;
  const holds = {
    cordon:
      !node.spec.unschedulable ||
      isTolerated({ key: TAINTS.unschedulable, effect: "NoSchedule" }, pod.spec.tolerations),
    taints: barringTaints(node.spec.taints, pod.spec.tolerations).length === 0,
    nodeAffinity: acceptsNode(pod.spec, node),
    cpu: sumOf([pod, ...neighbours], cpuOf) <= milliValue(allocatable.cpu),
    podCount: neighbours.length < Number(allocatable.pods),
    hostPort: !hasHostPort(pod) || !neighbours.some(hasHostPort),
    antiAffinity: !placed.some((other) => repels(pod, other, other) || repels(other, pod, other)),
    affinity: termsOf(pod, "podAffinity").every(isAttracted),
    spread: (pod.spec.topologySpreadConstraints ?? []).every(isEven),
  };
  return Object.keys(holds).filter((rule) => !holds[rule]);
}
