import type { Pod } from "../api/generated/types.ts";
import type { Store } from "../store/store.ts";
import { type Demand, demandOf } from "./state/demand.ts";
import { fleetView } from "./state/fleet.ts";
import { homeOf, priorityOf } from "./state/resident.ts";

/**
 * For a pod that has just left its node: tells whether that can change the outcome for one that only lacks resources.
 * It can when one of its requests has come to fit there, or when there are pods that it could preempt.
 */
export function freedRoomMatters(store: Store, left: Pod): (demand: Demand, priority: number) => boolean {
  const { table, nominees, priorities } = store.view(fleetView);
  const row = table.rowOf(homeOf(left) ?? "");
  if (row === undefined || nominees.at(row).size > 0) return () => true;
  let lowest = priorityOf(left);
  for (const priority of priorities.keys()) lowest = Math.min(lowest, priority);
  const freed = demandOf(left).map(({ resource, amount }) => {
    const { allocatable, requested } = table.column(resource);
    const free = (allocatable[row] ?? 0) - (requested[row] ?? 0);
    return { resource, free, before: free - amount };
  });
  return (demand, priority) =>
    priority > lowest ||
    demand.some(({ resource, amount }) =>
      freed.some((each) => amount <= each.free && amount > each.before && each.resource === resource),
    );
}
