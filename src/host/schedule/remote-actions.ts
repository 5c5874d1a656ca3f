import { conditionOf, withCondition } from "../../api/conditions.ts";
import { PersistentVolumeClaims, PersistentVolumes, Pods } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { isDeleting, type KubeObject, keyOf, withMetadata } from "../../api/object.ts";
import type { Resource } from "../../api/resource.ts";
import { reservedFor } from "../../api/volumes.ts";
import { timestampOf } from "../../base/clock.ts";
import type { Actions } from "../../scheduler/controller.ts";
import type { Placement } from "../../scheduler/decide.ts";
import {
  awaitingVolumesOn,
  disruptionBy,
  failedEvent,
  preemptedEvent,
  unschedulable,
  withNomination,
  withSelectedNode,
} from "../../scheduler/outcomes.ts";
import { PREEMPTED } from "../../scheduler/preemption.ts";
import type { Setback } from "../../scheduler/setback.ts";
import { fleetView } from "../../scheduler/state/fleet.ts";
import { priorityOf } from "../../scheduler/state/resident.ts";
import { assumePlacement, bind } from "./binding.ts";
import { type Lane, pathOf, type Request } from "./outbox.ts";
import { insist, recordEvent, type Writer } from "./writer.ts";

/** Shows each decision in the mirror at once, and carries it out through the API. */
export class RemoteActions implements Actions {
  readonly #writer: Writer;
  /** The pods whose status waits for its turn to be written, by lane and uid. */
  readonly #unsent = new Set<string>();

  constructor(writer: Writer) {
    this.#writer = writer;
  }

  bind(pod: Pod, node: string): void {
    void bind(this.#writer, pod, node);
  }

  awaitVolumes(pod: Pod, { node: { metadata }, assignments }: Placement): void {
    for (const { claim, volume } of assignments) {
      if (volume) {
        const reserved = reservedFor(volume, claim);
        this.#amend(PersistentVolumes, volume, reserved, { claimRef: reserved.spec.claimRef });
      } else this.#amend(PersistentVolumeClaims, claim, withSelectedNode(claim, metadata.name), {});
    }
    assumePlacement(this.#writer, pod, (each) => awaitingVolumesOn(each, metadata.name));
  }

  leavePending(pod: Pod, setback: Setback): void {
    const { metrics, log } = this.#writer;
    const { preemption, message } = setback;
    const now = timestampOf(Date.now());
    metrics.attempts.inc({ result: "unschedulable", profile: pod.spec.schedulerName ?? "" });
    if (unschedulable(pod, setback, now) !== pod) {
      assumePlacement(this.#writer, pod, (each) => unschedulable(each, setback, now));
      this.#writeStatus(pod, preemption ? "urgent" : "status");
      void recordEvent(this.#writer, pod, failedEvent(pod, message));
    }
    if (!preemption) return;
    const { node, victims, displaced } = preemption;
    metrics.victims.observe(victims.length);
    log("info", "preempting", {
      pod: keyOf(pod.metadata),
      node,
      victims: victims.map(({ metadata }) => keyOf(metadata)),
    });
    for (const nominee of displaced) {
      assumePlacement(this.#writer, nominee, (each) => withNomination(each, undefined));
      this.#writeStatus(nominee, "status");
    }
    for (const victim of victims) if (!isDeleting(victim)) void this.#evict(victim, pod, node, now);
  }

  /** The write holds only for the version that was judged. Any later one makes the scheduler look again. */
  #amend<T extends KubeObject>(resource: Resource<T>, object: T, amended: T, spec: object): void {
    if (amended === object) return;
    const { resourceVersion, annotations } = amended.metadata;
    const assumed = this.#writer.mirror.assume(resource, object, {
      topic: "volume",
      apply: () => amended,
      isSettledBy: () => true,
    });
    const request: Request = {
      method: "PATCH",
      path: pathOf(resource, object),
      body: { metadata: { resourceVersion, annotations }, spec },
    };
    void insist(this.#writer, "urgent", () => (assumed.stands() ? request : undefined));
  }

  /** Writes what the mirror shows by then. The version guards against marking a pod that has been bound meanwhile. */
  #writeStatus(pod: Pod, lane: Lane): void {
    const { mirror } = this.#writer;
    const ticket = `${lane} ${pod.metadata.uid}`;
    if (this.#unsent.has(ticket)) return;
    this.#unsent.add(ticket);
    void insist(this.#writer, lane, () => {
      this.#unsent.delete(ticket);
      const [shown, reported] = [mirror.store.get(Pods, pod.metadata), mirror.reported(Pods, pod.metadata)];
      const condition = conditionOf(shown?.status.conditions, "PodScheduled");
      if (!shown || !reported || shown.spec.nodeName || !condition) return undefined;
      const { nominatedNodeName } = shown.status;
      const isWritten = conditionOf(reported.status.conditions, "PodScheduled")?.message === condition.message;
      if (isWritten && reported.status.nominatedNodeName === nominatedNodeName) return undefined;
      const status = { conditions: [condition], nominatedNodeName: nominatedNodeName ?? null };
      const body = { metadata: { resourceVersion: reported.metadata.resourceVersion }, status };
      return { method: "PATCH", path: pathOf(Pods, pod, "status"), body };
    });
  }

  /** Marks a victim and deletes it, for as long as a pod that is nominated for its node may count on that. */
  async #evict(victim: Pod, preemptor: Pod, node: string, now: string): Promise<void> {
    const { mirror } = this.#writer;
    const { uid } = victim.metadata;
    const condition = {
      type: "DisruptionTarget",
      status: "True",
      reason: PREEMPTED,
      message: disruptionBy(preemptor),
      lastTransitionTime: now,
    };
    const assumed = mirror.assume(Pods, victim, {
      topic: "eviction",
      apply: (pod) => ({
        ...withMetadata(pod, { deletionTimestamp: now }),
        status: { ...pod.status, conditions: withCondition(pod.status.conditions, condition, now) },
      }),
      isSettledBy: isDeleting,
    });
    const isCountedOn = (): boolean =>
      [...mirror.store.view(fleetView).nomineesFor(node)].some(({ pod }) => priorityOf(pod) > priorityOf(victim));
    const send = (request: Request): Promise<boolean> =>
      insist(this.#writer, "urgent", () => (assumed.stands() && isCountedOn() ? request : undefined));
    const deleted =
      (await send({
        method: "PATCH",
        path: pathOf(Pods, victim, "status"),
        body: { metadata: { uid }, status: { conditions: [condition] } },
      })) && (await send({ method: "DELETE", path: pathOf(Pods, victim), body: { preconditions: { uid } } }));
    if (deleted) void recordEvent(this.#writer, victim, preemptedEvent(preemptor, node));
    else assumed.withdraw();
  }
}
