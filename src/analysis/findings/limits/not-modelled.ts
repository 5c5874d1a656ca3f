import {
  MutatingWebhookConfigurations,
  Namespaces,
  Pods,
  ValidatingWebhookConfigurations,
} from "../../../api/generated/resources.ts";
import type { MutatingWebhook, ValidatingWebhook } from "../../../api/generated/types.ts";
import { matches, selectorOf } from "../../../api/selector.ts";
import { DEFAULT_SCHEDULER } from "../../../api/well-known.ts";
import { listed } from "../../../base/wording.ts";
import { type Hold, holdOf } from "../../../scheduler/explain.ts";
import type { Store } from "../../../store/store.ts";
import { slipBetween } from "../../fixes/near-miss.ts";
import { remedy } from "../../fixes/remedy.ts";
import { idOfObject } from "../../plan/object-id.ts";
import { inSpec, type Workload } from "../../plan/workloads.ts";
import type { Account, Diagnosis, Rule } from "../rule.ts";

type Webhook = MutatingWebhook | ValidatingWebhook;

function accountOfHold(workload: Workload, hold: Hold): Account {
  const headline = "Berth cannot say where its pods will land";
  if (hold.hold === "gated") {
    const details = [
      `its pods wait for the scheduling gate ${listed(hold.gates)}, which only some controller in the cluster can lift`,
    ];
    return { path: inSpec(workload, "schedulingGates"), headline, details };
  }
  if (hold.hold === "not-modelled") {
    return {
      path: inSpec(workload, hold.field.replace(/^spec\./, "")),
      headline,
      details: [`${hold.field} affects placement, and Berth does not model it`],
    };
  }
  const path = inSpec(workload, "schedulerName");
  const isSlip =
    hold.schedulerName === "default" || Number.isFinite(slipBetween(hold.schedulerName, DEFAULT_SCHEDULER));
  return {
    path,
    headline,
    details: [
      `its schedulerName is ${hold.schedulerName}, which Berth does not model; unless that scheduler runs in the cluster, the pods stay Pending`,
    ],
    remedies: [remedy(isSlip ? "correction" : "sacrifice", "Use the default scheduler", workload.id, { remove: path })],
  };
}

function intercepts(store: Store, webhook: Webhook, { kind, namespace, labels, object }: Workload): boolean {
  const { rules = [], namespaceSelector = {}, objectSelector = {} } = webhook;
  const names = (list: readonly string[] | undefined, name: string): boolean =>
    list?.some((each) => [name, "*", "*/*"].includes(each)) ?? false;
  const sees = (plural: string): boolean =>
    rules.some(
      (rule) =>
        names(rule.operations, "CREATE") &&
        names(rule.resources, plural) &&
        ["", "apps", "batch"].some((group) => names(rule.apiGroups, group)),
    );
  return (
    matches(selectorOf(namespaceSelector), store.get(Namespaces, { name: namespace })?.metadata.labels) &&
    ((sees(Pods.plural) && matches(selectorOf(objectSelector), labels)) ||
      (sees(`${kind.toLowerCase()}s`) && matches(selectorOf(objectSelector), object.metadata.labels)))
  );
}

function webhooksOver(workload: Workload, store: Store): Diagnosis[] {
  const configurations = [...store.list(MutatingWebhookConfigurations), ...store.list(ValidatingWebhookConfigurations)];
  return configurations.flatMap((configuration): Diagnosis[] => {
    const webhooks: readonly Webhook[] = configuration.webhooks ?? [];
    const names = webhooks.filter((webhook) => intercepts(store, webhook, workload)).map(({ name }) => name);
    const power = configuration.kind === MutatingWebhookConfigurations.kind ? "change" : "refuse";
    const account = (): Account => ({
      path: ["webhooks"],
      headline: "Berth does not call admission webhooks",
      details: [`${listed(names)} may ${power} pods or workloads of this plan, which then fare otherwise than it says`],
    });
    return names.length > 0
      ? [{ object: idOfObject(configuration), severity: "note", affects: [workload.id], isCaveat: true, account }]
      : [];
  });
}

export const notModelled: Rule = {
  name: "not-modelled",
  severity: "warning",
  description: "Something that Berth does not model has a say in where pods land.",
  ofWorkload(workload, scene) {
    const { store, options } = scene.cluster;
    const [pod] = workload.pending;
    const hold = pod && holdOf(pod, options.schedulerConfig);
    const held = hold ? [{ object: workload.id, account: (): Account => accountOfHold(workload, hold) }] : [];
    return scene.isInput(workload.id) ? [...held, ...webhooksOver(workload, store)] : held;
  },
};
