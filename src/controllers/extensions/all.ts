import type { Controller } from "../controller.ts";
import { DEFINITIONS } from "./definitions.ts";
import { POLICY_STATUS } from "./policy-status.ts";
import { ROLE_AGGREGATION } from "./role-aggregation.ts";
import { TOKEN_SECRETS } from "./token-secrets.ts";

export const EXTENSION_CONTROLLERS: readonly Controller[] = [
  DEFINITIONS,
  POLICY_STATUS,
  ROLE_AGGREGATION,
  TOKEN_SECRETS,
];
