// What the scheduler watches, and the few fields of each object that it keeps.
import {
  CSIDrivers,
  CSINodes,
  CSIStorageCapacities,
  Namespaces,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  PodDisruptionBudgets,
  Pods,
  ReplicaSets,
  ReplicationControllers,
  Services,
  StatefulSets,
  StorageClasses,
  VolumeAttachments,
} from "../../api/generated/resources.ts";
import type { ContainerImage, Node, Pod } from "../../api/generated/types.ts";
import { controllerOf, type KubeObject } from "../../api/object.ts";
import type { Resource } from "../../api/resource.ts";
import { ANNOTATIONS } from "../../api/well-known.ts";
import { isJsonObject, shareBranches } from "../../base/json.ts";
import { Recent } from "../../scheduler/state/recent.ts";
import { disksOf } from "../../scheduler/state/resident.ts";

/** Names the fields to keep: `true` keeps one whole. The shape of a list is that of its items. */
type Shape<T> =
  true | (T extends readonly (infer Item)[] ? Shape<Item> : { readonly [Key in keyof T]?: Shape<NonNullable<T[Key]>> });

function cut(value: unknown, shape: unknown): unknown {
  if (!isJsonObject(shape)) return value;
  if (Array.isArray(value)) return value.map((item) => cut(item, shape));
  if (!isJsonObject(value)) return undefined;
  const kept: Record<string, unknown> = {};
  for (const key in shape) if (value[key] !== undefined) kept[key] = cut(value[key], shape[key]);
  return kept;
}

export interface Watched<T extends KubeObject = KubeObject> {
  readonly resource: Resource<T>;
  readonly query?: Readonly<Record<string, string>>;
  slim(object: T): T;
}

const IDENTITY = { name: true, namespace: true, uid: true, resourceVersion: true } as const;

const OWNED = {
  ...IDENTITY,
  labels: true,
  deletionTimestamp: true,
  ownerReferences: { apiVersion: true, kind: true, name: true, uid: true, controller: true },
} as const;

const STORAGE = {
  ...OWNED,
  annotations: {
    [ANNOTATIONS.selectedNode]: true,
    [ANNOTATIONS.bindCompleted]: true,
    "volume.beta.kubernetes.io/storage-class": true,
  },
} as const;

const CONTAINER = {
  name: true,
  image: true,
  restartPolicy: true,
  resources: { requests: true },
  ports: { hostPort: true, hostIP: true, protocol: true },
} as const;

const CONTAINER_STATUS = { name: true, allocatedResources: true, resources: { requests: true } } as const;

const POD: Shape<Pod> = {
  metadata: { ...OWNED, generation: true, creationTimestamp: true },
  spec: {
    nodeName: true,
    schedulerName: true,
    schedulingGates: true,
    priority: true,
    preemptionPolicy: true,
    nodeSelector: true,
    affinity: true,
    tolerations: true,
    topologySpreadConstraints: true,
    overhead: true,
    resources: true,
    resourceClaims: true,
    volumes: true,
    containers: CONTAINER,
    initContainers: CONTAINER,
  },
  status: {
    phase: true,
    startTime: true,
    nominatedNodeName: true,
    conditions: true,
    containerStatuses: CONTAINER_STATUS,
    initContainerStatuses: CONTAINER_STATUS,
  },
};

const NODE: Shape<Node> = {
  metadata: { ...IDENTITY, labels: true },
  spec: { unschedulable: true, taints: true },
  status: { allocatable: true, images: true },
};

const SHARED_BRANCHES = 4096;

function watched<T extends KubeObject>(resource: Resource<T>, shape: Shape<T>, refine?: (object: T) => T): Watched<T> {
  const { apiVersion, kind } = resource;
  return {
    resource,
    slim(object) {
      const kept = { spec: {}, status: {}, ...(cut(object, shape) as T), apiVersion, kind };
      return refine ? refine(kept) : kept;
    },
  };
}

/** Replicas come to share their branches, as they do in a cluster of Berth's own. */
function podRefiner(): (pod: Pod) => Pod {
  const siblings = new Recent<Pod>(SHARED_BRANCHES);
  return (pod) => {
    const { spec, status, metadata } = pod;
    const matters = ["DisruptionTarget", "PodResizePending", spec.nodeName ? "" : "PodScheduled"];
    const conditions = status.conditions?.filter(({ type }) => matters.includes(type));
    const unchanged = (metadata.generation ?? 1) === 1;
    const lean: Pod = {
      ...pod,
      spec: { ...spec, volumes: disksOf(spec) },
      status: {
        ...status,
        conditions: conditions?.length ? conditions : undefined,
        ...(unchanged && { containerStatuses: undefined, initContainerStatuses: undefined }),
      },
    };
    return siblings.use(controllerOf(pod)?.uid ?? "", (sibling) => shareBranches(lean, sibling));
  };
}

/** Most nodes hold the same images. */
function nodeRefiner(): (node: Node) => Node {
  const known = new Recent<ContainerImage>(SHARED_BRANCHES);
  const shared = (image: ContainerImage): ContainerImage =>
    known.use(`${image.sizeBytes} ${image.names}`, (kept) => kept ?? image);
  return (node) => ({ ...node, status: { ...node.status, images: node.status.images?.map(shared) } });
}

export function watchedResources(): Watched[] {
  const selecting = { metadata: IDENTITY, spec: { selector: true } } as const;
  return [
    { ...watched(Pods, POD, podRefiner()), query: { fieldSelector: "status.phase!=Succeeded,status.phase!=Failed" } },
    watched(Nodes, NODE, nodeRefiner()),
    watched(Namespaces, { metadata: { ...IDENTITY, labels: true } }),
    watched(Services, selecting),
    watched(ReplicaSets, selecting),
    watched(ReplicationControllers, selecting),
    watched(StatefulSets, selecting),
    watched(PodDisruptionBudgets, { ...selecting, status: { disruptionsAllowed: true, disruptedPods: true } }),
    watched(PersistentVolumeClaims, { metadata: STORAGE, spec: true, status: { phase: true } }),
    watched(PersistentVolumes, {
      metadata: STORAGE,
      spec: {
        accessModes: true,
        capacity: true,
        claimRef: true,
        nodeAffinity: true,
        storageClassName: true,
        volumeAttributesClassName: true,
        volumeMode: true,
        csi: { driver: true, volumeHandle: true },
        awsElasticBlockStore: true,
        gcePersistentDisk: true,
        azureDisk: true,
      },
      status: { phase: true },
    }),
    watched(StorageClasses, {
      metadata: IDENTITY,
      provisioner: true,
      volumeBindingMode: true,
      allowedTopologies: true,
    }),
    watched(CSINodes, { metadata: IDENTITY, spec: { drivers: { name: true, allocatable: true } } }),
    watched(CSIDrivers, { metadata: IDENTITY, spec: { storageCapacity: true } }),
    watched(CSIStorageCapacities, {
      metadata: IDENTITY,
      storageClassName: true,
      nodeTopology: true,
      capacity: true,
      maximumVolumeSize: true,
    }),
    watched(VolumeAttachments, {
      metadata: IDENTITY,
      spec: { nodeName: true, source: { persistentVolumeName: true } },
    }),
  ];
}
