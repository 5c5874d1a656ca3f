// When a container that has ended starts again. Simulated and real containers follow the same rules.
import type { Container, ContainerStateWaiting, Pod } from "../api/generated/types.ts";
import { MINUTE, SECOND } from "../base/clock.ts";

const FIRST_BACK_OFF = 10 * SECOND;
const LONGEST_BACK_OFF = 5 * MINUTE;
/** A container that ran for this long is forgiven its earlier crashes. */
export const FORGIVEN_AFTER = 10 * MINUTE;

export function restartsAfter(
  exitCode: number,
  container: Container,
  isInit: boolean,
  podPolicy: string | undefined = "Always",
): boolean {
  const policy = container.restartPolicy ?? (isInit && podPolicy === "Always" ? "OnFailure" : podPolicy);
  return policy === "Always" || (policy === "OnFailure" && exitCode !== 0);
}

/** The first restart is immediate. Then the wait doubles from ten seconds to five minutes. */
export function backOffAfter(restarts: number): number {
  return restarts === 0 ? 0 : Math.min(FIRST_BACK_OFF * 2 ** (restarts - 1), LONGEST_BACK_OFF);
}

/** `name_namespace(uid)`: how a kubelet's messages name a pod. */
const podInMessages = ({ metadata }: Pod): string => `${metadata.name}_${metadata.namespace}(${metadata.uid})`;

export function crashLoop(pod: Pod, container: string, wait: number): ContainerStateWaiting {
  const duration = `${wait >= MINUTE ? `${Math.floor(wait / MINUTE)}m` : ""}${(wait % MINUTE) / SECOND}s`;
  const message = `back-off ${duration} restarting failed container=${container} pod=${podInMessages(pod)}`;
  return { reason: "CrashLoopBackOff", message };
}

export function backOffMessage(pod: Pod, container: string): string {
  return `Back-off restarting failed container ${container} in pod ${podInMessages(pod)}`;
}
