/** Under this path a cluster serves what only a simulated one can do. */
export const CONTROLS_PATH = "/berth/v1";

export interface ClusterStatus {
  readonly pid: number;
  /** The cluster's time, in milliseconds since the epoch. */
  readonly now: number;
  readonly speed: number;
  readonly nodes: number;
  readonly pods: number;
  readonly dashboard: string | undefined;
}
