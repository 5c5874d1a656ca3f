import { Jobs } from "../../../api/generated/resources.ts";
import type { Container, Job, Pod, PodSpec } from "../../../api/generated/types.ts";
import { type Draft, hasFinalizer } from "../../../api/object.ts";
import { isActive } from "../../../api/pod-state.ts";
import { sumOf } from "../../../base/collections.ts";
import { memoize } from "../../../base/memoize.ts";
import { Ranges } from "../../../base/ranges.ts";
import { Roster, type RosterBasis } from "../roster.ts";
import { type TallyOf, tallied } from "../tallies.ts";
import { podFrom } from "../template.ts";

/** Keeps a pod until its Job has counted how it ended. */
export const TRACKING = "batch.kubernetes.io/job-tracking";

const INDEX = "batch.kubernetes.io/job-completion-index";
const FAILURES = "batch.kubernetes.io/job-index-failure-count";
const IGNORED_FAILURES = "batch.kubernetes.io/job-index-ignored-failure-count";

export const isIndexed = ({ spec }: Job): boolean => spec.completionMode === "Indexed";

function numberAt({ metadata }: Pod, annotation: string): number | undefined {
  const text = metadata.annotations?.[annotation];
  return text !== undefined && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

export const indexOf = (pod: Pod): number | undefined => numberAt(pod, INDEX);

/** How the earlier pods of one index fared. */
export interface Failures {
  readonly counted: number;
  readonly ignored: number;
}

export function failuresBefore(pod: Pod): Failures {
  return { counted: numberAt(pod, FAILURES) ?? 0, ignored: numberAt(pod, IGNORED_FAILURES) ?? 0 };
}

const tracked = memoize(({ metadata, spec }: Draft<Pod>): Draft<Pod> => {
  const finalizers = [...(metadata.finalizers?.filter((each) => each !== TRACKING) ?? []), TRACKING];
  return { metadata: { ...metadata, finalizers }, spec };
});

const withIndexVariable = memoize((spec: PodSpec): PodSpec => {
  const name = "JOB_COMPLETION_INDEX";
  const variable = { name, valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: `metadata.labels['${INDEX}']` } } };
  const told = (container: Container): Container =>
    container.env?.some((each) => each.name === name)
      ? container
      : { ...container, env: [...(container.env ?? []), variable] };
  return { ...spec, initContainers: spec.initContainers?.map(told), containers: spec.containers.map(told) };
});

export function jobPod(job: Job, index?: number, failures?: Failures): Draft<Pod> {
  const draft = tracked(podFrom(job.spec.template, job));
  if (index === undefined) return draft;
  const { metadata, spec } = draft;
  const suffix = `-${index}-`;
  const annotations = {
    ...metadata.annotations,
    [INDEX]: `${index}`,
    ...(job.spec.backoffLimitPerIndex !== undefined && { [FAILURES]: `${failures?.counted ?? 0}` }),
    ...(failures?.ignored && { [IGNORED_FAILURES]: `${failures.ignored}` }),
  };
  const generateName = job.metadata.name.slice(0, 58 - suffix.length) + suffix;
  return {
    metadata: { ...metadata, generateName, labels: { ...metadata.labels, [INDEX]: `${index}` }, annotations },
    spec: { ...withIndexVariable(spec), hostname: `${job.metadata.name}-${index}` },
  };
}

/** A Job's pods. Those that ended and were counted are of no more interest, however many there are. */
export class JobPods extends Roster {
  readonly running = new Set<Pod>();
  /** Pods that ended or are ending, and still have the finalizer. */
  readonly uncounted = new Set<Pod>();
  /** The indexes that have an active pod, and how many each has. */
  readonly busy = new Ranges();
  readonly perIndex = new Map<number, number>();
  restarts = 0;

  override count(pod: Pod, present: boolean): void {
    super.count(pod, present);
    const set = isActive(pod) ? this.running : hasFinalizer(pod, TRACKING) ? this.uncounted : undefined;
    if (present) set?.add(pod);
    else set?.delete(pod);
    if (!isActive(pod)) return;
    const step = present ? 1 : -1;
    const { initContainerStatuses = [], containerStatuses = [] } = pod.status;
    this.restarts += step * sumOf([...initContainerStatuses, ...containerStatuses], ({ restartCount }) => restartCount);
    const index = indexOf(pod);
    if (index === undefined) return;
    const count = (this.perIndex.get(index) ?? 0) + step;
    if (count > 0) this.perIndex.set(index, count);
    else this.perIndex.delete(index);
    this.busy.set(index, count > 0);
  }
}

export const jobPodsOf: TallyOf<RosterBasis, JobPods> = tallied(Jobs, (basis: RosterBasis) => new JobPods(basis));
