/** The release of Kubernetes that Berth models. */
export const KUBERNETES_VERSION = "v1.34.3";

export const DEFAULT_SCHEDULER = "default-scheduler";

export const LABELS = {
  hostname: "kubernetes.io/hostname",
  os: "kubernetes.io/os",
  arch: "kubernetes.io/arch",
  zone: "topology.kubernetes.io/zone",
  region: "topology.kubernetes.io/region",
  instanceType: "node.kubernetes.io/instance-type",
  controlPlane: "node-role.kubernetes.io/control-plane",
  namespaceName: "kubernetes.io/metadata.name",
  serviceName: "kubernetes.io/service-name",
  podTemplateHash: "pod-template-hash",
  revisionHash: "controller-revision-hash",
} as const;

export const TAINTS = {
  notReady: "node.kubernetes.io/not-ready",
  unreachable: "node.kubernetes.io/unreachable",
  unschedulable: "node.kubernetes.io/unschedulable",
  memoryPressure: "node.kubernetes.io/memory-pressure",
  diskPressure: "node.kubernetes.io/disk-pressure",
  pidPressure: "node.kubernetes.io/pid-pressure",
  networkUnavailable: "node.kubernetes.io/network-unavailable",
} as const;

export const ANNOTATIONS = {
  lastApplied: "kubectl.kubernetes.io/last-applied-configuration",
  restartedAt: "kubectl.kubernetes.io/restartedAt",
  mirrorPod: "kubernetes.io/config.mirror",
  defaultStorageClass: "storageclass.kubernetes.io/is-default-class",
  legacyDefaultStorageClass: "storageclass.beta.kubernetes.io/is-default-class",
  legacyStorageClass: "volume.beta.kubernetes.io/storage-class",
  legacyIngressClass: "kubernetes.io/ingress.class",
  selectedNode: "volume.kubernetes.io/selected-node",
  bindCompleted: "pv.kubernetes.io/bind-completed",
  boundByController: "pv.kubernetes.io/bound-by-controller",
} as const;

export const FINALIZERS = {
  orphan: "orphan",
  foreground: "foregroundDeletion",
  claimProtection: "kubernetes.io/pvc-protection",
  volumeProtection: "kubernetes.io/pv-protection",
} as const;

/** Either annotation, set to "true", makes a StorageClass the default. */
export const DEFAULT_CLASS_MARKS: readonly string[] = [
  ANNOTATIONS.defaultStorageClass,
  ANNOTATIONS.legacyDefaultStorageClass,
];
