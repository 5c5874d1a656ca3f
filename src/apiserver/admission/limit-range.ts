import { aggregate } from "../../api/errors.ts";
import { LimitRanges, PersistentVolumeClaims, Pods } from "../../api/generated/resources.ts";
import type { Container, LimitRange, PersistentVolumeClaim, Pod, PodSpec } from "../../api/generated/types.ts";
import { isDeleting, type KubeObject, withMetadata } from "../../api/object.ts";
import { podLimits, podRequests, type ResourceList } from "../../api/pod-resources.ts";
import { compareText } from "../../base/collections.ts";
import { memoizeWith } from "../../base/memoize.ts";
import { brokenBounds } from "./limit-bounds.ts";
import type { Admission, AdmissionPlugin } from "./plugin.ts";
import { type BrokenBound, Refusal } from "./refusal.ts";

const NOTE_ANNOTATION = "kubernetes.io/limit-ranger";
const NO_RANGES: readonly LimitRange[] = [];

function rangesOver({ metadata: { namespace } }: KubeObject, { world: { store } }: Admission): readonly LimitRange[] {
  if (store.count(LimitRanges, namespace) === 0) return NO_RANGES;
  return store.list(LimitRanges, namespace).sort((a, b) => compareText(a.metadata.name, b.metadata.name));
}

function enforce(
  object: KubeObject,
  admission: Admission,
  brokenIn: (range: LimitRange) => readonly BrokenBound[],
): void {
  for (const range of rangesOver(object, admission)) {
    const broken = brokenIn(range);
    if (broken.length === 0) continue;
    const why = aggregate(broken.map(({ message }) => message));
    throw new Refusal(admission.resource, object, why, {
      type: "limit-range",
      limitRange: range.metadata.name,
      broken,
    });
  }
}

/** A LimitRange fills in the amounts that containers leave out, and bounds them. */
export const podLimitRanges: AdmissionPlugin<Pod> = {
  resource: Pods,
  mutate(given, admission) {
    if (admission.operation !== "CREATE") return given;
    let pod = given;
    for (const range of rangesOver(given, admission)) {
      const { spec, note } = withDefaults(pod.spec, range);
      if (!note) continue;
      const annotations = { ...pod.metadata.annotations, [NOTE_ANNOTATION]: `LimitRanger plugin set: ${note}` };
      pod = withMetadata({ ...pod, spec }, { annotations });
    }
    return pod;
  },
  validate(pod, admission) {
    if (admission.operation !== "CREATE" && admission.options.subresource !== "resize") return;
    enforce(pod, admission, (range) => brokenByPod(pod.spec, range));
  },
};

export const claimLimitRanges: AdmissionPlugin<PersistentVolumeClaim> = {
  resource: PersistentVolumeClaims,
  validate(claim, admission) {
    if (admission.operation === "DELETE" || admission.options.subresource || isDeleting(claim)) return;
    enforce(claim, admission, ({ spec: { limits } }) =>
      limits
        .filter(({ type }) => type === "PersistentVolumeClaim")
        .flatMap((item) => brokenBounds(item, { requests: claim.spec.resources?.requests })),
    );
  },
};

const withDefaults = memoizeWith((spec: PodSpec, range: LimitRange): { spec: PodSpec; note: string } => {
  const items = range.spec.limits.filter(({ type }) => type === "Container");
  const requests: ResourceList = Object.assign({}, ...items.map((item) => item.defaultRequest));
  const limits: ResourceList = Object.assign({}, ...items.map((item) => item.default));
  const notes: string[] = [];
  const filled = (container: Container, role: string): Container => {
    const fill = (side: string, defaults: ResourceList, own: ResourceList | undefined): ResourceList | undefined => {
      const missing = Object.keys(defaults).filter((name) => own?.[name] === undefined);
      if (missing.length === 0) return own;
      notes.push(`${missing.sort().join(", ")} ${side} for ${role} ${container.name}`);
      return { ...defaults, ...own };
    };
    const { resources } = container;
    const amounts = {
      requests: fill("request", requests, resources?.requests),
      limits: fill("limit", limits, resources?.limits),
    };
    return { ...container, resources: { ...resources, ...amounts } };
  };
  const containers = spec.containers.map((each) => filled(each, "container"));
  const initContainers = spec.initContainers?.map((each) => filled(each, "init container"));
  return { spec: { ...spec, containers, ...(initContainers && { initContainers }) }, note: notes.join("; ") };
});

const brokenByPod = memoizeWith((spec: PodSpec, range: LimitRange): readonly BrokenBound[] =>
  range.spec.limits.flatMap((item) => {
    if (item.type === "Container") {
      const containers = [...spec.containers, ...(spec.initContainers ?? [])];
      return containers.flatMap(({ name, resources = {} }) => brokenBounds(item, resources, name));
    }
    const own = { ...spec, overhead: undefined };
    return item.type === "Pod" ? brokenBounds(item, { requests: podRequests(own), limits: podLimits(own) }) : [];
  }),
);
