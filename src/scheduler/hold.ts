import type { Pod } from "../api/generated/types.ts";
import { DEFAULT_SCHEDULER } from "../api/well-known.ts";
import { profileOf, type SchedulerConfig } from "./config.ts";

/** Why the scheduler does not judge a pod as it stands. */
export type Hold =
  | { readonly hold: "gated"; readonly gates: readonly string[] }
  | { readonly hold: "other-scheduler"; readonly schedulerName: string }
  | { readonly hold: "not-modelled"; readonly field: string };

export function holdOf(pod: Pod, config?: SchedulerConfig): Hold | undefined {
  const { schedulingGates, schedulerName = DEFAULT_SCHEDULER, resourceClaims } = pod.spec;
  if (!profileOf(pod, config)) return { hold: "other-scheduler", schedulerName };
  if (schedulingGates?.length) return { hold: "gated", gates: schedulingGates.map(({ name }) => name) };
  return resourceClaims?.length ? { hold: "not-modelled", field: "spec.resourceClaims" } : undefined;
}
