import type { Controller } from "../controller.ts";
import { autoscalerController } from "./autoscaler/controller.ts";
import { daemonSetController } from "./daemon-set/controller.ts";
import { deploymentController } from "./deployment/controller.ts";
import { jobExpiryController, jobTrackingController } from "./job/cleanup.ts";
import { jobController } from "./job/controller.ts";
import { cronJobController } from "./job/cron-job.ts";
import { replicaSetController, replicationController } from "./replica-set.ts";
import { statefulSetController } from "./stateful-set/controller.ts";

/** The controllers that make pods. An owner comes before what it owns, so that one round carries a change down. */
export const WORKLOAD_CONTROLLERS: readonly Controller[] = [
  autoscalerController,
  daemonSetController,
  deploymentController,
  replicaSetController,
  replicationController,
  statefulSetController,
  cronJobController,
  jobController,
  jobTrackingController,
  jobExpiryController,
];
