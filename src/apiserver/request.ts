import type { Preconditions } from "../api/generated/types.ts";

export interface User {
  readonly username: string;
  readonly uid?: string | undefined;
  readonly groups: readonly string[];
  readonly extra?: Readonly<Record<string, readonly string[]>> | undefined;
}

export interface RequestOptions {
  /** Check all, store nothing. */
  readonly dryRun?: boolean | undefined;
  readonly subresource?: string | undefined;
  /** Absent for the cluster's own controllers. */
  readonly user?: User | undefined;
  /** Takes what a client gets as Warning headers. Without it, warnings are not even worked out. */
  readonly warn?: ((warning: string) => void) | undefined;
}

export interface DeleteRequest extends RequestOptions {
  readonly gracePeriodSeconds?: number | undefined;
  readonly propagationPolicy?: string | undefined;
  readonly preconditions?: Preconditions | undefined;
}
