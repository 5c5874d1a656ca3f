import type { Controller } from "../controller.ts";
import { DEFINITIONS } from "./definitions.ts";
import { ROLE_AGGREGATION } from "./role-aggregation.ts";

export const EXTENSION_CONTROLLERS: readonly Controller[] = [DEFINITIONS, ROLE_AGGREGATION];
