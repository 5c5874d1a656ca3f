import type { Controller } from "./controller.ts";
import { NAMESPACE_DEFAULTS } from "./namespaces/defaults.ts";
import { CONDITION_TAINTS } from "./nodes/condition-taints.ts";

/** The controllers that keep up all that surrounds the pods. */
export const UPKEEP_CONTROLLERS: readonly Controller[] = [NAMESPACE_DEFAULTS, CONDITION_TAINTS];
