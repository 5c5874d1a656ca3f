import { Nodes } from "../../api/generated/resources.ts";
import type { Node, Taint } from "../../api/generated/types.ts";
import { TAINTS } from "../../api/well-known.ts";
import { type Context, type Controller, onOwn, reconciling } from "../controller.ts";

/** By a condition's type and status. */
const TAINT_OF_CONDITION: ReadonlyMap<string, string> = new Map([
  ["Ready=False", TAINTS.notReady],
  ["Ready=Unknown", TAINTS.unreachable],
  ["MemoryPressure=True", TAINTS.memoryPressure],
  ["DiskPressure=True", TAINTS.diskPressure],
  ["PIDPressure=True", TAINTS.pidPressure],
  ["NetworkUnavailable=True", TAINTS.networkUnavailable],
]);

const MANAGED_KEYS = [...TAINT_OF_CONDITION.values(), TAINTS.unschedulable];

/** Keeps new pods off a node that is cordoned or unwell. */
export const CONDITION_TAINTS: Controller = {
  name: "condition-taints",
  triggers: [
    onOwn(Nodes, (before, after) => before.spec !== after.spec || before.status.conditions !== after.status.conditions),
  ],
  reconcile: reconciling(Nodes, (node, context) => {
    const keys = (node.status.conditions ?? []).flatMap(
      ({ type, status }) => TAINT_OF_CONDITION.get(`${type}=${status}`) ?? [],
    );
    if (node.spec.unschedulable) keys.push(TAINTS.unschedulable);
    setTaints(node, { effect: "NoSchedule", among: MANAGED_KEYS, keys }, context);
  }),
};

/** Of the taints with one effect and a key `among` some, leaves the node with exactly those of `keys`. */
export function setTaints(
  node: Node,
  { effect, among, keys }: { effect: Taint["effect"]; among: readonly string[]; keys: readonly string[] },
  { api, clock }: Context,
): void {
  const old = node.spec.taints ?? [];
  const kept = old.filter((taint) => taint.effect !== effect || !among.includes(taint.key) || keys.includes(taint.key));
  const added = keys.filter((key) => !old.some((taint) => taint.key === key && taint.effect === effect));
  if (kept.length === old.length && added.length === 0) return;
  const taints = [...kept, ...added.map((key) => ({ key, effect, timeAdded: clock.timestamp() }))];
  api.write(Nodes, { ...node, spec: { ...node.spec, taints: taints.length > 0 ? taints : undefined } });
}
