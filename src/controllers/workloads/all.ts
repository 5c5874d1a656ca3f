import type { Controller } from "../controller.ts";

/** The controllers that make pods. */
export const WORKLOAD_CONTROLLERS: readonly Controller[] = [];
