/** A KubeSchedulerConfiguration, read and checked. */
export interface SchedulerConfig {
  readonly profiles: readonly { readonly schedulerName: string }[];
}

/** Throws a UserError that names the field at fault. */
export function readSchedulerConfig(_json: unknown): SchedulerConfig {
  throw new Error("the scheduler is not built yet");
}
