import type { SchedulerConfig } from "../../scheduler/config.ts";
import type { Client } from "../remote/client.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";

/** What stays the same for as long as the process runs. */
export interface Setting {
  readonly client: Client;
  readonly config: SchedulerConfig;
  readonly metrics: Metrics;
  readonly log: Log;
  /** Names this process in the Lease and in events. */
  readonly identity: string;
  /** In seconds: how long a watch lasts, and how long a request may take. */
  readonly timeout: number;
}
