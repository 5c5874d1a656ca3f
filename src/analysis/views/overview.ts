import { Namespaces, Nodes, Pods } from "../../api/generated/resources.ts";
import { countOf } from "../../base/collections.ts";
import { placeOf } from "../../cluster/document.ts";
import { podsWithoutNode } from "../explain/explain.ts";
import type { Scene } from "../plan/scene.ts";
import { isUp } from "../what-if/rehearsal.ts";
import type { Card, Overview } from "./shapes.ts";

export function overviewOf({ cluster }: Scene, notes: readonly string[], outcomes: readonly Card[] = []): Overview {
  const { store } = cluster;
  return {
    nodes: store.count(Nodes),
    running: countOf(store.list(Pods), isUp),
    pending: podsWithoutNode(cluster).length,
    namespaces: store
      .list(Namespaces)
      .map(({ metadata }) => metadata.name)
      .sort(),
    notes,
    outcomes,
  };
}

/** A refused object has no place on the map, so it must be told of. */
export function refusalsIn({ refusals }: Scene): string[] {
  return refusals.map(({ document, message }) => `${placeOf(document)} is refused: ${message}`);
}
