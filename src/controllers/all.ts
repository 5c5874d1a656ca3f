import type { Controller } from "./controller.ts";

/** The controllers that keep up all that surrounds the pods. */
export const UPKEEP_CONTROLLERS: readonly Controller[] = [];
