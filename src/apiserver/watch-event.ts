import { type KubeObject, withMetadata } from "../api/object.ts";
import type { Change } from "../store/store.ts";
import type { Selection } from "./selection.ts";

export type EventType = "ADDED" | "MODIFIED" | "DELETED";

/** Through a selector, a change can look like an arrival or a departure, or like nothing. */
export function eventTypeOf({ before, after }: Change, selection: Selection): EventType | undefined {
  const was = before !== undefined && selection.holds(before);
  const is = after !== undefined && selection.holds(after);
  return is ? (was ? "MODIFIED" : "ADDED") : was ? "DELETED" : undefined;
}

/** What leaves is shown as it last was, but at the revision of its leaving, so that a watch can resume from there. */
export function eventObjectOf({ before, after, revision }: Change, type: EventType): KubeObject | undefined {
  return type === "DELETED" ? before && withMetadata(before, { resourceVersion: `${revision}` }) : after;
}
