import { Nodes, Pods } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { keyOf } from "../../api/object.ts";
import { SECOND } from "../../base/clock.ts";
import { needsNode } from "../../scheduler/controller.ts";
import { reasonsOn } from "../../scheduler/explain.ts";
import { failedEvent, scheduledEvent } from "../../scheduler/outcomes.ts";
import { RemoteError } from "../remote/client.ts";
import type { Assumed } from "./mirror.ts";
import { pathOf, type Request } from "./outbox.ts";
import { backOff, pause } from "./patience.ts";
import { recordEvent, type Writer } from "./writer.ts";

/** How long a pod sits out after the cluster has refused to bind it. */
const REST_AFTER_REFUSAL = 5 * SECOND;

/** Shows a pod that has no node yet as changed, until it gets one or no longer needs one. */
export function assumePlacement({ mirror }: Writer, pod: Pod, apply: (pod: Pod) => Pod): Assumed {
  return mirror.assume(Pods, pod, { topic: "placement", apply, isSettledBy: (reported) => !needsNode(reported) });
}

const onNode = (nodeName: string) => (pod: Pod) => ({ ...pod, spec: { ...pod.spec, nodeName } });

/**
 * Binds a pod, whose room is taken from now until the watch confirms it. A request that fails may still have landed,
 * or land late. So the room stays taken, the pod is read back, and the same node is asked for again while it suits.
 */
export async function bind(writer: Writer, pod: Pod, node: string): Promise<void> {
  const { outbox, mirror, metrics, signal, log } = writer;
  const started = performance.now();
  const assumed = assumePlacement(writer, pod, onNode(node));
  const { name, uid } = pod.metadata;
  const body = { apiVersion: "v1", kind: "Binding", metadata: { name, uid }, target: { kind: "Node", name: node } };
  const request: Request = { method: "POST", path: pathOf(Pods, pod, "binding"), body };
  const finish = (result: "scheduled" | "error"): void => {
    const labels = { result, profile: pod.spec.schedulerName ?? "" };
    metrics.attempts.inc(labels);
    metrics.bindingSeconds.observe(labels, (performance.now() - started) / SECOND);
    if (result === "scheduled") void recordEvent(writer, pod, scheduledEvent(pod, node));
  };
  for (let failures = 0; !signal.aborted; ) {
    const suits = (): boolean =>
      failures === 0 ? Boolean(mirror.store.get(Nodes, { name: node })) : stillSuits(writer, pod, node);
    const outcome = await outbox.send("urgent", () => (assumed.stands() && suits() ? request : undefined));
    if (!outcome) {
      const landed = failures > 0 && mirror.reported(Pods, pod.metadata)?.spec.nodeName === node;
      assumed.withdraw();
      return finish(landed ? "scheduled" : "error");
    }
    if (!(outcome instanceof RemoteError)) return finish("scheduled");
    log("warn", "binding failed", { pod: keyOf(pod.metadata), node, error: outcome.message });
    await pause(backOff(++failures, outcome), signal);
    const now = await readBack(writer, pod);
    if (!now || !needsNode(now)) {
      const actual = now?.spec.nodeName;
      if (actual && actual !== node && assumed.stands()) assumePlacement(writer, pod, onNode(actual));
      return finish(actual === node ? "scheduled" : "error");
    }
    if (outcome.status >= 400 && outcome.status < 500 && outcome.status !== 429) {
      finish("error");
      return assumed.stands() ? sitOut(writer, pod, outcome) : undefined;
    }
  }
}

/** Spread is left aside: later replicas have been placed on the assumption that this one is there. */
function stillSuits({ mirror, config }: Writer, pod: Pod, node: string): boolean {
  return reasonsOn(mirror, pod, node, config)?.every(({ rule }) => rule === "spread") ?? false;
}

/** The pod as it is now; nothing when it is gone, or another has its name. */
async function readBack({ outbox, signal }: Writer, pod: Pod): Promise<Pod | undefined> {
  for (let failures = 1; !signal.aborted; failures++) {
    const outcome = await outbox.send("urgent", () => ({ method: "GET", path: pathOf(Pods, pod) }));
    if (!(outcome instanceof RemoteError)) {
      const found = outcome?.reply as Pod | undefined;
      return found?.metadata.uid === pod.metadata.uid ? found : undefined;
    }
    if (outcome.status === 404) break;
    await pause(backOff(failures, outcome), signal);
  }
  return undefined;
}

/** Frees the pod's room, and keeps it from the scheduler for a while, behind a gate that only this process sees. */
async function sitOut(writer: Writer, pod: Pod, refusal: RemoteError): Promise<void> {
  const gated = (each: Pod): Pod => ({ ...each, spec: { ...each.spec, schedulingGates: [{ name: "refused" }] } });
  const assumed = assumePlacement(writer, pod, gated);
  void recordEvent(writer, pod, failedEvent(pod, `Binding rejected: ${refusal.message}`));
  await pause(REST_AFTER_REFUSAL, writer.signal);
  assumed.withdraw();
}
