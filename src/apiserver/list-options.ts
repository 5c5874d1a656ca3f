import { ApiError, badRequest } from "../api/errors.ts";
import { forbidden, unsupported } from "../api/field-error.ts";
import { checkOptions } from "./refusals.ts";
import { integerParameter, isSet, type Query } from "./request-info.ts";

const MATCH = "resourceVersionMatch";

export interface ListOptions {
  /** The oldest revision that will do; 0 for any. */
  readonly revision: number;
  /** Whether only that very revision will do. */
  readonly exact: boolean;
  readonly limit: number;
  readonly token: string;
}

export interface WatchOptions {
  /** The revision after which changes are wanted; 0 for "from now". */
  readonly revision: number;
  /** Whether the watch begins with the objects that exist. */
  readonly initialEvents: boolean;
  /** Whether a bookmark marks the end of those. */
  readonly markInitialEnd: boolean;
  readonly bookmarks: boolean;
  readonly timeoutSeconds: number | undefined;
}

export function listOptionsOf(query: Query): ListOptions {
  const [version, match, token] = [query.get("resourceVersion"), query.get(MATCH), query.get("continue") ?? ""];
  const revision = revisionOf(query);
  const matches = ["Exact", "NotOlderThan", ""];
  checkOptions("ListOptions", [
    !!match && !version && forbidden(MATCH, `${MATCH} is forbidden unless resourceVersion is provided`),
    !!match && !!token && forbidden(MATCH, `${MATCH} is forbidden when continue is provided`),
    !!match && !matches.includes(match) && unsupported(MATCH, match, matches),
    match === "Exact" && version === "0" && forbidden(MATCH, `${MATCH} "exact" is forbidden for resourceVersion "0"`),
    query.get("sendInitialEvents") !== null &&
      forbidden("sendInitialEvents", "sendInitialEvents is forbidden for list"),
  ]);
  if (token && revision > 0) throw badRequest("specifying resource version is not allowed when using continue");
  const limit = integerParameter(query, "limit") ?? 0;
  return {
    revision,
    exact: match === "Exact" || (!match && limit > 0 && revision > 0),
    // A list at any version comes whole, as it does from upstream's cache.
    limit: limit > 0 && version !== "0" ? limit : Number.POSITIVE_INFINITY,
    token,
  };
}

export function watchOptionsOf(query: Query): WatchOptions {
  const match = query.get(MATCH);
  const isExplicit = query.get("sendInitialEvents") !== null;
  const isNotOlderThan = match === "NotOlderThan";
  checkOptions("ListOptions", [
    isExplicit && !isNotOlderThan && forbidden(MATCH, `sendInitialEvents requires setting ${MATCH} to NotOlderThan`),
    !!match && !isExplicit && forbidden(MATCH, `${MATCH} is forbidden for watch unless sendInitialEvents is provided`),
    !!match && !isNotOlderThan && unsupported(MATCH, match, ["NotOlderThan"]),
  ]);
  const revision = revisionOf(query);
  const asked = isSet(query, "sendInitialEvents");
  const bookmarks = isSet(query, "allowWatchBookmarks");
  return {
    revision,
    initialEvents: isExplicit ? asked : revision === 0,
    markInitialEnd: asked && bookmarks,
    bookmarks,
    timeoutSeconds: integerParameter(query, "timeoutSeconds") || undefined,
  };
}

/** Refuses a revision that lies ahead, in the form by which client-go knows to start afresh. */
export function checkReached(revision: number, current: number): void {
  if (revision <= current) return;
  const causes = [{ reason: "ResourceVersionTooLarge", message: "Too large resource version" }];
  const message = `Timeout: Too large resource version: ${revision}, current: ${current}`;
  throw new ApiError(504, "Timeout", message, { causes, retryAfterSeconds: 1 });
}

function revisionOf(query: Query): number {
  const text = query.get("resourceVersion") ?? "";
  if (/^\d*$/.test(text)) return Number(text);
  const quoted = JSON.stringify(text);
  throw badRequest(
    `invalid resource version: resourceVersion: Invalid value: ${quoted}: strconv.ParseUint: parsing ${quoted}: invalid syntax`,
  );
}
