import type { Controller } from "../controller.ts";
import { deploymentController } from "./deployment/controller.ts";
import { replicaSetController, replicationController } from "./replica-set.ts";

/** The controllers that make pods. An owner comes before what it owns, so that one round carries a change down. */
export const WORKLOAD_CONTROLLERS: readonly Controller[] = [
  deploymentController,
  replicaSetController,
  replicationController,
];
