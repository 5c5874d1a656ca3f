import type { Pod } from "../api/generated/types.ts";
import type { Context } from "../controllers/controller.ts";

/** A kubelet reports only what goes wrong. */
export function warn({ events }: Context, pod: Pod, reason: string, message: string): void {
  events.record(pod, { type: "Warning", reason, message, source: "kubelet" });
}
