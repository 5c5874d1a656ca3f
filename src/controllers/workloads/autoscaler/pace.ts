// How a proposal is held back: by recent proposals, by the allowed rate of change, and by the bounds.
import type { HorizontalPodAutoscalerSpec, HPAScalingRules } from "../../../api/generated/types.ts";
import { SECOND } from "../../../base/clock.ts";
import { sumOf } from "../../../base/collections.ts";

export const SYNC_PERIOD = 15 * SECOND;
const DOWN_WINDOW_SECONDS = 300;

/** A number of replicas that was proposed, or a change that was made, and when it last was. */
export interface Past {
  readonly amount: number;
  readonly at: number;
}

export interface Memory {
  /** The last entry stands until a pass proposes something else. */
  readonly proposals: readonly Past[];
  readonly changes: readonly Past[];
}

export type Limit = "TooFewReplicas" | "TooManyReplicas" | "ScaleUpLimit" | "ScaleDownLimit";

const within = (past: readonly Past[], seconds: number, now: number): Past[] =>
  past.filter(({ at }) => at > now - seconds * SECOND);

function windowsOf({ behavior }: HorizontalPodAutoscalerSpec): { up: number; down: number } {
  return {
    up: behavior?.scaleUp?.stabilizationWindowSeconds ?? 0,
    down: behavior?.scaleDown?.stabilizationWindowSeconds ?? DOWN_WINDOW_SECONDS,
  };
}

/** Adds a proposal, and drops all that no window or period reaches any longer. */
export function remember(memory: Memory, spec: HorizontalPodAutoscalerSpec, proposal: number, now: number): Memory {
  const { up, down } = windowsOf(spec);
  const { scaleUp, scaleDown } = spec.behavior ?? {};
  const periods = [...(scaleUp?.policies ?? []), ...(scaleDown?.policies ?? [])].map(
    ({ periodSeconds }) => periodSeconds,
  );
  const earlier = within(memory.proposals, Math.max(up, down), now).filter(({ amount }) => amount !== proposal);
  return {
    proposals: [...earlier, { amount: proposal, at: now }],
    changes: within(memory.changes, Math.max(0, ...periods), now),
  };
}

/** Upstream samples without pause. Here a quiet autoscaler sleeps, so its last proposal held until one period ago. */
export function afterSleep(memory: Memory, now: number): Memory {
  const last = memory.proposals.at(-1);
  if (!last || last.at >= now - SYNC_PERIOD) return memory;
  return { ...memory, proposals: memory.proposals.with(-1, { amount: last.amount, at: now - SYNC_PERIOD }) };
}

/** `proposals` ends with the present one. */
export function stabilized(
  spec: HorizontalPodAutoscalerSpec,
  { proposals }: Memory,
  current: number,
  now: number,
): number {
  const { up, down } = windowsOf(spec);
  const amounts = (seconds: number): number[] =>
    [...within(proposals, seconds, now), ...proposals.slice(-1)].map(({ amount }) => amount);
  const highest = Math.max(...amounts(down));
  return spec.behavior ? Math.min(Math.max(current, Math.min(...amounts(up))), highest) : highest;
}

export function limited(
  spec: HorizontalPodAutoscalerSpec,
  { changes }: Memory,
  current: number,
  wanted: number,
  now: number,
): { replicas: number; limit?: Limit } {
  const { behavior, minReplicas = 1, maxReplicas } = spec;
  const fastestUp = behavior ? reach(behavior.scaleUp, 1, current, changes, now) : Math.max(2 * current, 4);
  const fastestDown = behavior ? reach(behavior.scaleDown, -1, current, changes, now) : 0;
  if (wanted > Math.min(fastestUp, maxReplicas)) {
    return maxReplicas > fastestUp
      ? { replicas: fastestUp, limit: "ScaleUpLimit" }
      : { replicas: maxReplicas, limit: "TooManyReplicas" };
  }
  if (wanted < Math.max(fastestDown, minReplicas)) {
    return minReplicas < fastestDown
      ? { replicas: fastestDown, limit: "ScaleDownLimit" }
      : { replicas: minReplicas, limit: "TooFewReplicas" };
  }
  return { replicas: wanted };
}

/** How far the policies of one direction let the number go now. */
function reach(
  rules: HPAScalingRules | undefined,
  direction: 1 | -1,
  current: number,
  changes: readonly Past[],
  now: number,
): number {
  if (!rules?.policies || rules.selectPolicy === "Disabled") return current;
  const distances = rules.policies.map(({ type, value, periodSeconds }) => {
    const start = current - sumOf(within(changes, periodSeconds, now), ({ amount }) => amount);
    const round = direction > 0 ? Math.ceil : Math.trunc;
    const end = type === "Pods" ? start + direction * value : round(start * (1 + (direction * value) / 100));
    return Math.max(0, direction * (end - current));
  });
  return current + direction * (rules.selectPolicy === "Min" ? Math.min : Math.max)(...distances);
}
