import { Nodes } from "../../api/generated/resources.ts";
import type { Node, Taint } from "../../api/generated/types.ts";
import { TAINTS } from "../../api/well-known.ts";
import type { AdmissionPlugin } from "./plugin.ts";

const NOT_READY: Taint = { key: TAINTS.notReady, effect: "NoSchedule" };

/** A new node takes no pods until its kubelet has reported. */
export const newNodeTaint: AdmissionPlugin<Node> = {
  resource: Nodes,
  mutate(node, { operation }) {
    const { taints = [] } = node.spec;
    const tainted = taints.some(({ key, effect }) => key === NOT_READY.key && effect === NOT_READY.effect);
    return operation !== "CREATE" || tainted
      ? node
      : { ...node, spec: { ...node.spec, taints: [...taints, NOT_READY] } };
  },
};
