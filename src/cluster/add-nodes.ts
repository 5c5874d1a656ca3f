import { Nodes } from "../api/generated/resources.ts";
import type { Node } from "../api/generated/types.ts";
import type { Draft } from "../api/object.ts";
import { LIMITS } from "../base/limits.ts";
import { UserError } from "../base/user-error.ts";
import { counted } from "../base/wording.ts";
import type { Context } from "../controllers/controller.ts";
import type { Store } from "../store/store.ts";
import { type NodePool, nodesOfPool } from "./node-pool.ts";

/** Creates a pool's nodes, and returns their names. */
export function addNodes({ store, api }: Context, pool: NodePool): string[] {
  return furtherNodes(store, pool).map((node) => api.create(Nodes, node).metadata.name);
}

/** A pool's nodes, numbered after the highest that the cluster has of it. */
export function furtherNodes(store: Store, pool: NodePool): Draft<Node>[] {
  if (store.count(Nodes) + pool.count > LIMITS.nodes) {
    throw new UserError(`a cluster holds at most ${counted(LIMITS.nodes, "node")}`);
  }
  const highest = store.list(Nodes).reduce((most, { metadata }) => {
    const [, prefix, number] = /^(.*)-(\d{1,9})$/.exec(metadata.name) ?? [];
    return prefix === pool.name ? Math.max(most, Number(number)) : most;
  }, 0);
  return nodesOfPool(pool, highest);
}
