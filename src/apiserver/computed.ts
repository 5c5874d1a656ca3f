import { ComponentStatuses } from "../api/generated/resources.ts";
import type { ComponentStatus } from "../api/generated/types.ts";
import type { KubeObject } from "../api/object.ts";
import { NAME } from "../kinds/columns.ts";
import type { Kind, World } from "../kinds/kind.ts";

/** A kind whose objects are worked out for each request, and never stored. */
export interface ComputedKind<T extends KubeObject = KubeObject> {
  readonly kind: Kind<T>;
  list(world: World, namespace: string | undefined): T[];
}

const COMPONENTS: ComputedKind<ComponentStatus> = {
  kind: {
    resource: ComponentStatuses,
    deprecation: "v1 ComponentStatus is deprecated in v1.19+",
    columns: [
      NAME,
      { name: "Status", cell: () => "Healthy" },
      { name: "Message", cell: () => "ok" },
      { name: "Error", cell: () => "" },
    ],
  },
  // They live in the process that answers.
  list: ({ clock }) =>
    ["controller-manager", "scheduler"].map((name) => ({
      kind: ComponentStatuses.kind,
      apiVersion: ComponentStatuses.apiVersion,
      metadata: { name, uid: "", creationTimestamp: clock.timestamp() },
      conditions: [{ type: "Healthy", status: "True", message: "ok" }],
    })),
};

export const COMPUTED_KINDS: readonly ComputedKind[] = [COMPONENTS];
