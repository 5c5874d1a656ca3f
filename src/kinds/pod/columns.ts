import { conditionOf, isTrue } from "../../api/conditions.ts";
import type { ContainerStateTerminated, ContainerStatus, Pod } from "../../api/generated/types.ts";
import { isDeleting } from "../../api/object.ts";
import { isFinished, isReady, isSidecar, lastingContainers } from "../../api/pod-state.ts";
import { countOf, sumOf } from "../../base/collections.ts";
import { AGE, ageSince, NAME, NONE, text, wide } from "../columns.ts";
import type { Column } from "../kind.ts";

const endOf = ({ reason, signal, exitCode }: ContainerStateTerminated): string =>
  reason || (signal ? `Signal:${signal}` : `ExitCode:${exitCode}`);

const isOfSidecar = ({ spec }: Pod, { name }: ContainerStatus): boolean =>
  spec.initContainers?.some((each) => each.name === name && isSidecar(each)) ?? false;

/** What holds up the first init container that has neither finished nor, as a sidecar, started. */
function initProgress(pod: Pod): string | undefined {
  const statuses = pod.status.initContainerStatuses ?? [];
  const at = statuses.findIndex(
    (each) => each.state?.terminated?.exitCode !== 0 && !(each.started && isOfSidecar(pod, each)),
  );
  if (at < 0) return undefined;
  const { terminated, waiting } = statuses[at]?.state ?? {};
  if (terminated) return `Init:${endOf(terminated)}`;
  return waiting?.reason && waiting.reason !== "PodInitializing"
    ? `Init:${waiting.reason}`
    : `Init:${at}/${pod.spec.initContainers?.length}`;
}

const isInitializing = (pod: Pod): boolean =>
  initProgress(pod) !== undefined && !isTrue(pod.status.conditions, "Initialized");
const isServing = ({ ready, state }: ContainerStatus): boolean => ready && state?.running !== undefined;

function containerTrouble(pod: Pod): string | undefined {
  const statuses = pod.status.containerStatuses ?? [];
  const troubles = statuses.map(
    ({ state }) => state?.waiting?.reason || (state?.terminated && endOf(state.terminated)),
  );
  const first = troubles.find(Boolean);
  if (first !== "Completed") return first;
  if (statuses.some(isServing) && isReady(pod)) return "Running";
  const failed = statuses.findIndex(({ state }) => state?.terminated?.exitCode);
  return troubles[failed] ?? (statuses.some(isServing) ? "NotReady" : first);
}

/** The STATUS of `kubectl get pods`. */
export function podStatusCell(pod: Pod): string {
  const { phase = "", reason, conditions } = pod.status;
  if (isDeleting(pod) && reason === "NodeLost") return "Unknown";
  if (isDeleting(pod) && !isFinished(pod)) return "Terminating";
  const isGated = conditionOf(conditions, "PodScheduled")?.reason === "SchedulingGated";
  return (
    (isInitializing(pod) ? undefined : containerTrouble(pod)) ??
    initProgress(pod) ??
    (isGated ? "SchedulingGated" : (reason ?? phase))
  );
}

const sidecarStatuses = (pod: Pod): ContainerStatus[] =>
  pod.status.initContainerStatuses?.filter((each) => isOfSidecar(pod, each)) ?? [];

function readyCell(pod: Pod): string {
  const sidecars = countOf(sidecarStatuses(pod), ({ started, ready }) => ready && started === true);
  const regular = isInitializing(pod) ? 0 : countOf(pod.status.containerStatuses ?? [], isServing);
  return `${sidecars + regular}/${lastingContainers(pod.spec).length}`;
}

function restartsCell(pod: Pod, now: number): string {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status;
  const statuses = isInitializing(pod) ? initContainerStatuses : [...sidecarStatuses(pod), ...containerStatuses];
  const restarts = sumOf(statuses, ({ restartCount }) => restartCount);
  const latest = statuses
    .flatMap(({ lastState }) => lastState?.terminated?.finishedAt ?? [])
    .sort()
    .at(-1);
  return restarts > 0 && latest ? `${restarts} (${ageSince(latest, now)} ago)` : `${restarts}`;
}

function gatesCell({ spec: { readinessGates }, status }: Pod): string {
  if (!readinessGates) return NONE;
  return `${countOf(readinessGates, ({ conditionType }) => isTrue(status.conditions, conditionType))}/${readinessGates.length}`;
}

export const POD_COLUMNS: readonly Column<Pod>[] = [
  NAME,
  text("Ready", readyCell),
  text("Status", podStatusCell),
  text("Restarts", restartsCell),
  AGE,
  wide("IP", ({ status }) => status.podIP ?? status.podIPs?.[0]?.ip ?? NONE),
  wide("Node", ({ spec }) => spec.nodeName ?? NONE),
  wide("Nominated Node", ({ status }) => status.nominatedNodeName ?? NONE),
  wide("Readiness Gates", gatesCell),
];
