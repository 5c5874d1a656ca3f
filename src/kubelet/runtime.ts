import type { ContainerStatus, Pod } from "../api/generated/types.ts";
import type { Context, Trigger, WakeAt } from "../controllers/controller.ts";

/** The state of a pod's containers, each list in the order of the spec. */
export interface Report {
  readonly containers: readonly ContainerStatus[];
  readonly initContainers?: readonly ContainerStatus[] | undefined;
  readonly ephemeralContainers?: readonly ContainerStatus[] | undefined;
  /** From a runtime with a network of its own: empty until the pod has an address. Otherwise the kubelet gives it one. */
  readonly address?: string | undefined;
  /** When to ask again, unless a trigger asks sooner. */
  readonly wakeAt?: WakeAt;
}

/**
 * What runs a pod's containers. The kubelet does all else: admission, phase, conditions and deletion.
 * Both methods return at once and may be called any number of times; what takes time is reported through a trigger.
 */
export interface PodRuntime {
  readonly triggers: readonly Trigger[];
  /** Moves the containers towards the spec. Returns nothing for a pod whose state is not this runtime's to tell. */
  run(pod: Pod, context: Context): Report | undefined;
  /** Ends the containers within the pod's grace period. A report, if there is one, becomes the pod's status. */
  stop(pod: Pod, context: Context): { readonly stopped: boolean; readonly report?: Report | undefined };
}
