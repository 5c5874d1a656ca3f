import { Nodes } from "../../../api/generated/resources.ts";
import type { Pod } from "../../../api/generated/types.ts";
import { LABELS } from "../../../api/well-known.ts";
import { nearMisses } from "../../fixes/near-miss.ts";
import { judged } from "../../fixes/placement/stuck.ts";
import { tolerating } from "../../fixes/placement/taints.ts";
import { eachOf, remedy } from "../../fixes/remedy.ts";
import { loserOf, lossOf } from "../../plan/losses.ts";
import type { Scene } from "../../plan/scene.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import { evidenceOf } from "../pending/evidence.ts";
import type { Account, Rule } from "../rule.ts";
import { isDrivenOff, unpinning } from "./evicted.ts";

/** What the scheduler would have said of the node that a pod names. */
export function accountOfNodeName(scene: Scene, workload: Workload, pod: Pod, headline: string): Account {
  const { store } = scene.cluster;
  const {
    id,
    spec: { nodeName: name = "" },
  } = workload;
  const path = inSpec(workload, "nodeName");
  if (!store.get(Nodes, { name })) {
    const near = nearMisses(
      name,
      store.list(Nodes).map(({ metadata }) => metadata.name),
    );
    const renames = eachOf(near, (to) => remedy("correction", `Set nodeName to ${to}`, id, { set: path, to }));
    return {
      path,
      headline,
      details: [`nodeName is ${name}, and there is no such node; the pod is deleted within a minute`],
      remedies: [...renames, unpinning(workload)],
    };
  }
  const stuck = judged(scene, workload, pod);
  const taints = stuck.verdicts.flatMap(({ reasons }) =>
    reasons.flatMap((reason) => (reason.rule === "taint" ? [reason.taint] : [])),
  );
  const selecting = remedy(
    "concession",
    `Ask for ${name} with a nodeSelector instead of nodeName`,
    id,
    { set: inSpec(workload, "nodeSelector", LABELS.hostname), to: name },
    { remove: path },
  );
  return {
    path,
    headline,
    details: [`nodeName puts the pod on ${name} without the scheduler, which would have refused`, ...evidenceOf(stuck)],
    remedies: [...taints.flatMap((taint) => tolerating(workload, taint)), unpinning(workload), selecting],
  };
}

export const nodeNameBypass: Rule = {
  name: "node-name-bypass",
  severity: "warning",
  description: "A nodeName puts pods on a node that the scheduler would have refused them.",
  ofWorkload(workload, scene) {
    const { id, spec, running } = workload;
    const [pod] = running;
    if (
      !spec.nodeName ||
      !pod ||
      !scene.isManifest(id) ||
      scene.setting.nodesAreAssumed ||
      lossOf(scene.cluster.store, id)
    )
      return undefined;
    if (judged(scene, workload, pod).groups.length === 0) return undefined;
    return {
      object: id,
      account: () => accountOfNodeName(scene, workload, pod, "its nodeName bypasses the placement rules"),
    };
  },
  ofLoss(loss, scene) {
    const { workload: object, how, pod } = loss;
    if (how === "preempted" || isDrivenOff(loss) || scene.setting.nodesAreAssumed || !scene.isManifest(object))
      return undefined;
    const workload = loserOf(scene, loss);
    if (!workload?.spec.nodeName) return undefined;
    const headline =
      how === "rejected" ? `its node rejects it (${pod.status.reason}), so it never runs` : "it never runs";
    return {
      object,
      severity: "error",
      roots: [{ object, rule: "never-settles" }],
      account: () => accountOfNodeName(scene, workload, pod, headline),
    };
  },
};
