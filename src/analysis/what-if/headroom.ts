// How many more pods fit.
import { DaemonSets, Pods, ReplicaSets } from "../../api/generated/resources.ts";
import type { PodTemplateSpec } from "../../api/generated/types.ts";
import { type KubeObject, keyOf } from "../../api/object.ts";
import type { ResourceList } from "../../api/pod-resources.ts";
import { templateOf } from "../../api/pod-template.ts";
import { isOf } from "../../api/resource.ts";
import { LIMITS } from "../../base/limits.ts";
import { UserError } from "../../base/user-error.ts";
import { listed } from "../../base/wording.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { idOfObject, titleOf } from "../plan/object-id.ts";
import { topOwnerOf, workloadOf } from "../plan/workloads.ts";
import { type Rehearsal, rehearse } from "./rehearsal.ts";
import { type Why, whyLacking } from "./shortfalls.ts";

/** A pod or a workload of the cluster, or nothing but requests. */
export type Shape = KubeObject | { readonly requests: ResourceList; readonly namespace?: string | undefined };

/** What stops one more pod. */
export interface Limit extends Omit<Why, "cause"> {
  readonly cause: Why["cause"] | "preemption" | "limit";
  /** The shape that it stops. */
  readonly shape?: string | undefined;
}

export interface Headroom {
  /** A workload's id, or the requests. */
  readonly shapes: readonly string[];
  /** How many more of each of them run, with no other pod displaced. */
  readonly more: number;
  readonly limit: Limit;
}

/** A workload whose replicas can be set. */
interface Growing {
  readonly name: string;
  readonly object: KubeObject;
  readonly replicas: number;
  readonly running: number;
}

const STAND_IN_LABEL = "capacity.berth/stand-in";

const nameOf = (shape: Shape): string =>
  "requests" in shape
    ? Object.entries(shape.requests)
        .map(([key, amount]) => `${key}=${amount}`)
        .join(",")
    : idOfObject(shape);

/** Grows the shapes together, one of each at a time, for as long as all of them run. The cluster is left as it was. */
export function headroomOf(cluster: ControlPlane, shapes: readonly Shape[]): Headroom {
  return rehearse(cluster, () => {
    const growing = shapes.map((shape, at) => growingOf(cluster, shape, at));
    const most = Math.floor((LIMITS.pods - cluster.store.count(Pods)) / shapes.length);
    // A step that fits is built upon and one that does not is undone, so the whole search makes each pod only a few times.
    const search = (have: number, step: number, factor: number): Pick<Headroom, "more" | "limit"> => {
      const found = rehearse(cluster, (rehearsal) => {
        const stopped = have + step > most ? pastTheLimit : grow(rehearsal, growing, have + step);
        if (!stopped) return search(have + step, Math.max(1, step * factor), factor);
        return step === 1 ? { more: have, limit: stopped() } : undefined;
      });
      return found ?? search(have, step / 2, 1 / 2);
    };
    return { shapes: shapes.map(nameOf), ...search(0, 1, 2) };
  });
}

const pastTheLimit = (): Limit => ({ cause: "limit", text: "Berth's limit on pods is reached" });

/** Returns nothing when all the pods run, or else the way to learn why not. */
function grow(rehearsal: Rehearsal, growing: readonly Growing[], more: number): (() => Limit) | undefined {
  const { cluster } = rehearsal;
  const { api, store } = cluster;
  for (const { object, replicas } of growing) {
    const { resource, scale } = api.catalog.referredTo(object) ?? {};
    if (resource && scale) api.update(resource, scale.write(api.get(resource, object.metadata), replicas + more));
  }
  rehearsal.playOut(more * growing.length);
  const victims = rehearsal.lost().map(({ metadata }) => keyOf(metadata));
  if (victims.length > 0) return () => ({ cause: "preemption", text: `a new pod would preempt ${listed(victims)}` });
  for (const { name, object, running } of growing) {
    const workload = workloadOf(store, object);
    if (!workload || workload.running.length >= running + more) continue;
    return () => ({
      shape: name,
      ...(whyLacking(cluster, workload) ?? { cause: "not-ready", text: "its controller makes no more pods" }),
    });
  }
  return undefined;
}

function growingOf(cluster: ControlPlane, shape: Shape, at: number): Growing {
  const { api, store } = cluster;
  const name = nameOf(shape);
  if ("requests" in shape) {
    const { requests, namespace } = shape;
    const extended = Object.entries(requests).filter(([key]) => key.includes("/") || key.startsWith("hugepages-"));
    const containers = [
      { name: "shape", image: "shape", resources: { requests, limits: Object.fromEntries(extended) } },
    ];
    return {
      name,
      object: standIn(cluster, { metadata: { namespace }, spec: { containers } }, at),
      replicas: 0,
      running: 0,
    };
  }
  const owner = topOwnerOf(store, shape);
  const template = templateOf(owner);
  if (!template || isOf(DaemonSets, owner))
    throw new UserError(`${titleOf(idOfObject(owner))} has one pod to a node, so no more of them fit`);
  const replicas = api.catalog.referredTo(owner)?.scale?.read(owner).desired;
  if (replicas !== undefined)
    return { name, object: owner, replicas, running: workloadOf(store, owner)?.running.length ?? 0 };
  const metadata = { namespace: owner.metadata.namespace, labels: template.metadata?.labels };
  return { name, object: standIn(cluster, { metadata, spec: template.spec }, at), replicas: 0, running: 0 };
}

/** A ReplicaSet that makes pods like those of something that has no replicas to set. They never end, as a Job's would. */
function standIn(
  { api }: ControlPlane,
  { metadata: { namespace, labels }, spec }: PodTemplateSpec,
  at: number,
): KubeObject {
  const matchLabels = { [STAND_IN_LABEL]: `${at}` };
  const lasting = {
    ...spec,
    nodeName: undefined,
    restartPolicy: "Always",
    activeDeadlineSeconds: undefined,
    ephemeralContainers: undefined,
  } as const;
  const template = { metadata: { labels: { ...labels, ...matchLabels } }, spec: lasting };
  return api.create(ReplicaSets, {
    metadata: { generateName: "more-", namespace },
    spec: { replicas: 0, selector: { matchLabels }, template },
  });
}
