import type { KubeObject } from "../api/object.ts";

export interface Happening {
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  readonly message: string;
  /** The reporting component: `deployment-controller`, `default-scheduler`, `kubelet`. */
  readonly source: string;
  /** Given by reporters that use the events.k8s.io API, as the scheduler does: `Scheduling`, `Binding`. */
  readonly action?: string | undefined;
}

/** Takes what `kubectl describe` shows under Events. */
export interface EventRecorder {
  /** Cheap: it only takes a note. */
  record(about: KubeObject, happening: Happening): void;
  /** Turns the notes into Event objects. Call it before reading those. */
  flush(): void;
}

export const NO_EVENTS: EventRecorder = { record() {}, flush() {} };
