import type { KubeObject, Metadata, Name } from "../api/object.ts";

/** An object, or only its type and name. */
export interface Subject extends Omit<KubeObject, "metadata"> {
  readonly metadata: Name & Partial<Pick<Metadata, "uid" | "resourceVersion">>;
}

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
  record(about: Subject, happening: Happening): void;
  /** Turns the notes into Event objects. Call it before reading those. */
  flush(): void;
}

export const NO_EVENTS: EventRecorder = { record() {}, flush() {} };
