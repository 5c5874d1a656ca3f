import type { Node, Pod } from "../api/generated/types.ts";
import type { World } from "../kinds/kind.ts";
import type { Profile } from "./config/profile.ts";
import { mountsOf } from "./rules/claims.ts";
import { volumeBinding } from "./rules/volume-binding.ts";
import { type Assignment, VolumeSupply } from "./rules/volume-supply.ts";
import { searchFor } from "./search.ts";
import type { Setback } from "./setback.ts";
import { fleetView } from "./state/fleet.ts";

export interface Placement {
  readonly node: Node;
  /** The claims that must get their volumes before the pod is bound. */
  readonly assignments: readonly Assignment[];
}

/** Where a pod should go, or why it cannot. It changes nothing. */
export function decide({ store, random }: World, pod: Pod, profile: Profile): Placement | Setback {
  const fleet = store.view(fleetView);
  // One draw for each pod, whatever is cached, so that a seed gives one trace.
  const luck = random.below(2 ** 30);
  return fleet.without(pod, () => {
    const search = searchFor(store, pod, profile);
    const row = search.bestRow(pod, luck);
    if (row === undefined) return search.setback(pod, luck);
    const node = fleet.table.at(row);
    const mounts = mountsOf(store, pod);
    const bindsVolumes = mounts.length > 0 && profile.filters.includes(volumeBinding);
    return { node, assignments: bindsVolumes ? new VolumeSupply(store, mounts).on(node).assignments : [] };
  });
}
