import type { KubeObject } from "../api/object.ts";

export interface Happening {
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  readonly message: string;
  /** The reporting component: `deployment-controller`, `default-scheduler`, `kubelet`. */
  readonly source: string;
}

/** Takes what `kubectl describe` shows under Events. Recording is cheap, and repeats are counted, not stored. */
export interface EventRecorder {
  record(about: KubeObject, happening: Happening): void;
}
