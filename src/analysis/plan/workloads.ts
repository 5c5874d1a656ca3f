import {
  CronJobs,
  DaemonSets,
  Deployments,
  Jobs,
  Nodes,
  Pods,
  ReplicaSets,
  ReplicationControllers,
  StatefulSets,
} from "../../api/generated/resources.ts";
import type { Job, LabelSelector, Pod, PodSpec, PodTemplateSpec } from "../../api/generated/types.ts";
import { controllerOf, isDeleting, type KubeObject, type Labels } from "../../api/object.ts";
import { isActive } from "../../api/pod-state.ts";
import { isOf, type Resource } from "../../api/resource.ts";
import { compareText, countOf, groupBy, sumOf } from "../../base/collections.ts";
import type { JsonPath } from "../../base/json.ts";
import { byOwner, ownedBy } from "../../store/indexes.ts";
import type { Store } from "../../store/store.ts";
import type { ObjectId } from "../findings/finding.ts";
import { idOf, idOfObject } from "./object-id.ts";

/** Pods as their author thinks of them: under their top-level owner, or alone. */
export interface Workload {
  readonly id: ObjectId;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** The topmost object that Berth can act on. For the pods of a custom resource, that is one of the pods. */
  readonly object: KubeObject;
  /** The way from `object` to the pods' `metadata` and `spec`. */
  readonly templatePath: JsonPath;
  readonly labels: Labels;
  readonly spec: PodSpec;
  readonly selector: LabelSelector | undefined;
  /** How many pods should exist now. */
  readonly desired: number;
  readonly running: readonly Pod[];
  /** Pods that have no node. */
  readonly pending: readonly Pod[];
  readonly succeeded: readonly Pod[];
}

interface Wish {
  readonly template: PodTemplateSpec | undefined;
  readonly selector?: LabelSelector | undefined;
  readonly desired: number;
}

/** How one kind asks for pods, and the kind that it makes them through. */
interface Maker<T extends KubeObject = KubeObject> {
  readonly resource: Resource<T>;
  readonly templatePath: JsonPath;
  readonly through?: Resource;
  wish(object: T, store: Store): Wish;
}

const TEMPLATE = ["spec", "template"];
const maker = <T extends KubeObject>(described: Maker<T>): Maker => described;

const replicated = ({ spec }: { spec: Omit<Wish, "desired"> & { replicas?: number | undefined } }): Wish => ({
  template: spec.template,
  selector: spec.selector,
  desired: spec.replicas ?? 1,
});

function podsWantedBy({ spec, status }: Job): number {
  if (status.conditions?.some(({ type, status }) => status === "True" && type !== "Suspended")) return 0;
  const left = (spec.completions ?? Number.POSITIVE_INFINITY) - (status.succeeded ?? 0);
  return spec.suspend ? 0 : Math.min(spec.parallelism ?? 1, left);
}

const MAKERS: readonly Maker[] = [
  maker({ resource: Deployments, templatePath: TEMPLATE, through: ReplicaSets, wish: replicated }),
  maker({ resource: StatefulSets, templatePath: TEMPLATE, wish: replicated }),
  maker({
    resource: ReplicaSets,
    templatePath: TEMPLATE,
    wish: ({ spec }) => replicated({ spec: { template: undefined, ...spec } }),
  }),
  maker({
    resource: ReplicationControllers,
    templatePath: TEMPLATE,
    wish: ({ spec }) =>
      replicated({ spec: { template: undefined, ...spec, selector: { matchLabels: spec.selector } } }),
  }),
  maker({
    resource: DaemonSets,
    templatePath: TEMPLATE,
    wish: ({ spec, status }) => ({ ...spec, desired: status.desiredNumberScheduled ?? 0 }),
  }),
  maker({
    resource: Jobs,
    templatePath: TEMPLATE,
    wish: (job) => ({ template: job.spec.template, desired: podsWantedBy(job) }),
  }),
  maker({
    resource: CronJobs,
    templatePath: ["spec", "jobTemplate", ...TEMPLATE],
    through: Jobs,
    wish: (cron, store) => ({
      template: cron.spec.jobTemplate.spec?.template,
      desired: sumOf(ownedBy(store, Jobs, cron), podsWantedBy),
    }),
  }),
  maker({ resource: Pods, templatePath: [], wish: (pod) => ({ template: pod, desired: isActive(pod) ? 1 : 0 }) }),
];

const makerOf = (reference: { readonly apiVersion?: string; readonly kind: string }): Maker | undefined =>
  MAKERS.find(({ resource }) => isOf(resource, reference));

/** Where a manifest of this kind describes pods, if it does. */
export function templatePathOf(kind: string): JsonPath | undefined {
  return MAKERS.find(({ resource }) => resource.kind === kind)?.templatePath;
}

function ownerOf(store: Store, object: KubeObject): KubeObject | undefined {
  const reference = controllerOf(object);
  const resource = reference && makerOf(reference)?.resource;
  const owner = resource && store.get(resource, { namespace: object.metadata.namespace, name: reference.name });
  return owner?.metadata.uid === reference?.uid ? owner : undefined;
}

/** The topmost of an object's owners that the cluster holds; itself when there is none. */
export function topOwnerOf(store: Store, object: KubeObject): KubeObject {
  const owner = ownerOf(store, object);
  return owner ? (ownerOf(store, owner) ?? owner) : object;
}

/** The id of the workload that a pod, or an object between the two, belongs to. */
export function workloadIdOf(store: Store, object: KubeObject): ObjectId {
  const top = topOwnerOf(store, object);
  const absentOwner = isOf(Pods, top) ? controllerOf(top) : undefined;
  if (!absentOwner || absentOwner.kind === Nodes.kind) return idOfObject(top);
  return idOf(absentOwner.kind, { namespace: top.metadata.namespace, name: absentOwner.name });
}

/** The workload that an object is, or is part of. */
export function workloadOf(store: Store, part: KubeObject): Workload | undefined {
  const object = topOwnerOf(store, part);
  const made = makerOf(object);
  const wish = made?.wish(object, store);
  if (!made || !wish?.template?.spec) return undefined;
  const id = workloadIdOf(store, object);
  const [kind = "", namespace = "", name = ""] = id.split("/");
  const pods = podsUnder(store, object, made, kind);
  const byState = groupBy(pods, stateOf);
  return {
    id,
    kind,
    namespace,
    name,
    object,
    templatePath: made.templatePath,
    labels: wish.template.metadata?.labels ?? {},
    spec: wish.template.spec,
    selector: wish.selector,
    desired: kind === object.kind ? wish.desired : countOf(pods, isActive),
    running: byState.get("running") ?? [],
    pending: byState.get("pending") ?? [],
    succeeded: byState.get("succeeded") ?? [],
  };
}

function stateOf(pod: Pod): "running" | "pending" | "succeeded" | "over" {
  if (isActive(pod)) return pod.spec.nodeName ? "running" : "pending";
  return pod.status.phase === "Succeeded" ? "succeeded" : "over";
}

function podsUnder(store: Store, object: KubeObject, { through }: Maker, kind: string): Pod[] {
  if (!isOf(Pods, object)) {
    const makers = through ? ownedBy(store, through, object) : [object];
    return makers.flatMap((each) => ownedBy(store, Pods, each));
  }
  return kind === Pods.kind ? [object] : store.lookup(byOwner(Pods), controllerOf(object)?.uid ?? "");
}

/** The workloads that these objects are or belong to, each once, in order of id. */
export function workloadsAmong(store: Store, objects: Iterable<KubeObject>): Workload[] {
  const seenOwners = new Set<unknown>();
  const found = new Map<ObjectId, Workload | undefined>();
  for (const object of objects) {
    // Replicas share their list of owners, so all but the first cost one look-up.
    const owners = controllerOf(object)?.kind === Nodes.kind ? object : (object.metadata.ownerReferences ?? object);
    if (seenOwners.has(owners) || isDeleting(object)) continue;
    if (controllerOf(object)) seenOwners.add(owners);
    const id = workloadIdOf(store, object);
    if (!found.has(id)) found.set(id, workloadOf(store, object));
  }
  return [...found.values()].filter((each) => each !== undefined).sort((a, b) => compareText(a.id, b.id));
}

export function workloadsOf(store: Store, namespace?: string): Workload[] {
  const objects = MAKERS.flatMap(({ resource }) => store.list(resource, namespace));
  return workloadsAmong(store, objects);
}

/** `2 of 3 run`. */
export function describeProgress({ desired, running, succeeded }: Workload): string {
  if (desired === 0 && succeeded.length > 0) return "runs to its end";
  return `${Math.min(running.length, desired)} of ${desired} run`;
}
