import type { Controller } from "../controllers/controller.ts";

/** A KubeSchedulerConfiguration, read and checked. */
export type SchedulerConfig = unknown;

export function schedulerControllers(_config: SchedulerConfig | undefined): readonly Controller[] {
  return [];
}
