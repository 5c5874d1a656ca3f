import { ComponentStatuses } from "../api/generated/resources.ts";
import type { ComponentStatus } from "../api/generated/types.ts";
import type { KubeObject } from "../api/object.ts";
import { NAME } from "../kinds/columns.ts";
import type { Kind, World } from "../kinds/kind.ts";
import { METRICS_KINDS } from "./metrics.ts";
import type { Selection } from "./selection.ts";

/** A kind whose objects are worked out for each request, and never stored. */
export interface ComputedKind<T extends KubeObject = KubeObject> {
  readonly kind: Kind<T>;
  list(world: World, selection: Selection): T[];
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
  list: ({ clock }, { holds }) =>
    ["controller-manager", "scheduler"]
      .map((name) => ({
        kind: ComponentStatuses.kind,
        apiVersion: ComponentStatuses.apiVersion,
        metadata: { name, uid: "", creationTimestamp: clock.timestamp() },
        conditions: [{ type: "Healthy", status: "True", message: "ok" }],
      }))
      .filter(holds),
};

const METRICS = METRICS_KINDS.map(
  (kind): ComputedKind => ({
    kind,
    list: (world, { namespace, holds }) =>
      world.store
        .list(kind.source, namespace)
        .filter(holds)
        .flatMap((object) => kind.sampleOf(object, world) ?? []),
  }),
);

export const COMPUTED_KINDS: readonly ComputedKind[] = [COMPONENTS, ...METRICS];
