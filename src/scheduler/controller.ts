import type { Controller } from "../controllers/controller.ts";
import type { SchedulerConfig } from "./config.ts";

export type { SchedulerConfig };

export function schedulerControllers(_config: SchedulerConfig | undefined): readonly Controller[] {
  return [];
}
