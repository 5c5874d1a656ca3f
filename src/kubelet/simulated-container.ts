import type { Container, ContainerStateTerminated, ContainerStatus, Pod } from "../api/generated/types.ts";
import { countedAmount } from "../api/pod-resources.ts";
import { type Behaviour, containerLoad, SIMULATED_USER } from "../api/simulation.ts";
import { timestampOf } from "../base/clock.ts";
import { notYetRun } from "./pod-status.ts";
import { backOffAfter, crashLoop, FORGIVEN_AFTER, restartsAfter } from "./restarts.ts";

export const NEVER = Number.POSITIVE_INFINITY;
const KILLED = 137;

/** What one container does each time that it runs. Times are in milliseconds. */
export interface Script {
  readonly container: Container;
  readonly startsAt: number;
  readonly readyAfter: number;
  readonly exitAfter: number;
  readonly exit: Pick<ContainerStateTerminated, "exitCode" | "reason">;
  readonly restarts: boolean;
}

/** A container's status, and when it changes next. */
export interface Moment {
  readonly status: ContainerStatus;
  readonly until: number;
}

export function exitWith(exitCode: number): Script["exit"] {
  return { exitCode, reason: exitCode === 0 ? "Completed" : "Error" };
}

/** The annotations speak of the main container, the first. The others only end with it, when the pod is done. */
export function scriptOf(
  pod: Pod,
  container: Container,
  behaviour: Behaviour,
  startsAt: number,
  isTask: boolean,
): Script {
  const isMain = container === pod.spec.containers[0];
  const { readyAfter = 0, exitCode, memory } = behaviour;
  const limit = countedAmount("memory", container.resources?.limits?.memory);
  const outOfMemory = memory !== undefined && limit > 0 && containerLoad(memory, "memory", container, isMain) > limit;
  const exit = outOfMemory ? { exitCode: KILLED, reason: "OOMKilled" } : exitWith(isMain ? (exitCode ?? 0) : 0);
  const ends = isTask || outOfMemory || (isMain && exitCode !== undefined);
  const endsWithMain = isMain || outOfMemory || pod.spec.restartPolicy !== "Always";
  return {
    container,
    startsAt,
    readyAfter: isMain ? readyAfter : 0,
    exitAfter: endsWithMain ? (behaviour.exitAfter ?? (ends ? 0 : NEVER)) : NEVER,
    exit,
    restarts: restartsAfter(exit.exitCode, container, false, pod.spec.restartPolicy),
  };
}

export function notYetStarted(container: Pick<Container, "name" | "image">): ContainerStatus {
  return Object.assign(notYetRun(container, { reason: "ContainerCreating" }), { user: SIMULATED_USER });
}

export function running(status: ContainerStatus, startedAt: string): ContainerStatus {
  return { ...status, state: { running: { startedAt } }, ready: true, started: true };
}

export function ended(status: ContainerStatus, exit: Script["exit"], finishedAt: string): ContainerStatus {
  const startedAt = status.state?.running?.startedAt ?? finishedAt;
  return { ...status, state: { terminated: { ...exit, startedAt, finishedAt } }, ready: false, started: false };
}

/** Plays a script on from the last status to `now`. The status holds all the state there is. */
export function play(pod: Pod, script: Script, from: ContainerStatus, now: number): Moment {
  let moment = step(pod, script, from, now);
  while (moment.until <= now) moment = step(pod, script, moment.status, now);
  return moment;
}

function step(pod: Pod, script: Script, status: ContainerStatus, now: number): Moment {
  const { running: run, terminated } = status.state ?? {};
  if (run) return whileRunning(script, status, Date.parse(run.startedAt ?? ""), now);
  if (terminated && !script.restarts) return { status, until: NEVER };
  const last = terminated ?? status.lastState?.terminated;
  if (last) return betweenRuns(pod, script, { ...status, lastState: { terminated: last } }, last, now);
  if (now < script.startsAt) return { status, until: script.startsAt };
  return { status: running({ ...status, image: script.container.image ?? "" }, timestampOf(now)), until: now };
}

function whileRunning(script: Script, status: ContainerStatus, since: number, now: number): Moment {
  const [readyAt, exitsAt] = [since + script.readyAfter, since + script.exitAfter];
  if (status.image !== (script.container.image ?? "")) {
    return {
      status: restarted(script, { ...status, lastState: ended(status, exitWith(0), timestampOf(now)).state }, now),
      until: now,
    };
  }
  if (now >= exitsAt) return { status: ended(status, script.exit, timestampOf(now)), until: now };
  const ready = now >= readyAt;
  return { status: { ...status, ready }, until: ready ? exitsAt : Math.min(readyAt, exitsAt) };
}

function betweenRuns(
  pod: Pod,
  script: Script,
  status: ContainerStatus,
  last: ContainerStateTerminated,
  now: number,
): Moment {
  const finished = Date.parse(last.finishedAt ?? "");
  const wait = finished - Date.parse(last.startedAt ?? "") >= FORGIVEN_AFTER ? 0 : backOffAfter(status.restartCount);
  if (!(now < finished + wait)) return { status: restarted(script, status, now), until: now };
  return { status: { ...status, state: { waiting: crashLoop(pod, status.name, wait) } }, until: finished + wait };
}

function restarted({ container: { image = "" } }: Script, status: ContainerStatus, now: number): ContainerStatus {
  return running({ ...status, image, restartCount: status.restartCount + 1 }, timestampOf(now));
}
