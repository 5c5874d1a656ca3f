import { isTrue } from "./conditions.ts";
import type { Node } from "./generated/types.ts";

export function isNodeReady(node: Node | undefined): boolean {
  return isTrue(node?.status.conditions, "Ready");
}
