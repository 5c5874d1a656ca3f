import type { Preconditions } from "../api/generated/types.ts";
import type { Kind } from "../kinds/kind.ts";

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
  /** The kind that the request named, when that is not the stored version. If it validates, its rules are the ones. */
  readonly version?: Kind | undefined;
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
