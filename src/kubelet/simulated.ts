import type { Controller } from "../controllers/controller.ts";

export const SIMULATED_KUBELET: readonly Controller[] = [];
