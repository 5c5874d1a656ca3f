import type { Container, ContainerStatus, Pod } from "../api/generated/types.ts";
import { controllerOf, isDeleting } from "../api/object.ts";
import { isSidecar } from "../api/pod-state.ts";
import { behaviourOf, isReportedElsewhere, isStarted, ORDINARY } from "../api/simulation.ts";
import type { Context, Controller } from "../controllers/controller.ts";
import { warn } from "./events.ts";
import { kubeletOn } from "./kubelet.ts";
import { backOffMessage } from "./restarts.ts";
import type { PodRuntime, Report } from "./runtime.ts";
import { ended, exitWith, NEVER, notYetStarted, play, running, scriptOf } from "./simulated-container.ts";

const TERMINATED = 143;

/** A Job's pod does its work and ends. */
const isTask = (pod: Pod): boolean => pod.spec.restartPolicy !== "Always" && controllerOf(pod)?.kind === "Job";

/** Containers that do nothing but what the pod's annotations say. */
export const SIMULATED_RUNTIME: PodRuntime = {
  triggers: [],

  run(pod, context) {
    if (!isStarted(pod) && behaviourOf(pod) === ORDINARY) return firstReport(pod, context.clock.timestamp());
    if (isReportedElsewhere(pod)) return undefined;
    const report = simulate(pod, context.clock.timestamp());
    recordTrouble(pod, report, context);
    return report;
  },

  // A Job waits to learn how its pod ended. Any other deleted pod is simply gone.
  stop(pod, { clock }) {
    const { containerStatuses, initContainerStatuses } = pod.status;
    if (!containerStatuses || (isDeleting(pod) && !isTask(pod))) return { stopped: true };
    const end = (status: ContainerStatus): ContainerStatus =>
      status.state?.terminated ? status : ended(status, exitWith(TERMINATED), clock.timestamp());
    return {
      stopped: true,
      report: { containers: containerStatuses.map(end), initContainers: initContainerStatuses?.map(end) },
    };
  },
};

export const SIMULATED_KUBELET: readonly Controller[] = kubeletOn(SIMULATED_RUNTIME);

const firstReports = new WeakMap<readonly Container[], { pod: Pod; now: string; report: Report }>();

/** Replicas that start within one second share one report, and so the branches of their status. */
function firstReport(pod: Pod, now: string): Report {
  const { containers, initContainers, ephemeralContainers } = pod.spec;
  const known = firstReports.get(containers);
  const alike =
    known?.now === now &&
    known.pod.spec.initContainers === initContainers &&
    known.pod.spec.ephemeralContainers === ephemeralContainers &&
    isTask(known.pod) === isTask(pod);
  if (alike) return known.report;
  const report = simulate(pod, now);
  firstReports.set(containers, { pod, now, report });
  return report;
}

function simulate(pod: Pod, timestamp: string): Report {
  const { spec, status } = pod;
  const behaviour = behaviourOf(pod);
  const now = Date.parse(timestamp);
  const startsAt = Date.parse(status.startTime ?? timestamp) + (behaviour.startAfter ?? 0);
  const moments = spec.containers.map((container, at) => {
    const script = scriptOf(pod, container, behaviour, startsAt, isTask(pod));
    return play(pod, script, status.containerStatuses?.[at] ?? notYetStarted(container), now);
  });
  const containers = moments.map(({ status }) => status);
  const until = Math.min(...moments.map(({ until }) => until));
  const begun = containers.some(({ state }) => state?.waiting?.reason !== "ContainerCreating");
  const done = containers.every(({ state }) => state?.terminated);
  return {
    containers,
    initContainers: spec.initContainers?.map((container, at) => {
      const last = status.initContainerStatuses?.[at] ?? notYetStarted(container);
      if (!begun || last.state?.terminated) return last;
      if (done || !isSidecar(container)) return { ...ended(last, exitWith(0), timestamp), ready: true };
      return last.state?.running ? last : running(last, timestamp);
    }),
    ephemeralContainers: spec.ephemeralContainers?.map(
      (container, at) =>
        status.ephemeralContainerStatuses?.[at] ?? { ...running(notYetStarted(container), timestamp), ready: false },
    ),
    wakeAt: until === NEVER ? undefined : until,
  };
}

function recordTrouble(pod: Pod, { containers }: Report, context: Context): void {
  for (const mistake of behaviourOf(pod).mistakes ?? []) warn(context, pod, "InvalidSimulation", mistake);
  for (const { name, state } of containers) {
    if (state?.waiting?.reason === "CrashLoopBackOff") warn(context, pod, "BackOff", backOffMessage(pod, name));
  }
}
