import { badRequest } from "../api/errors.ts";

/** The objects that a URL names. Nothing says yet that the cluster serves them. */
export interface Target {
  readonly group: string;
  readonly version: string;
  readonly apiVersion: string;
  readonly plural: string;
  /** As upstream has it, a Namespace lies in itself. */
  readonly namespace: string | undefined;
  readonly name: string | undefined;
  readonly subresource: string | undefined;
  /** What follows the subresource: the path that `proxy` passes on. */
  readonly rest: readonly string[];
}

/** What a request asks for, in the terms of RBAC. */
export interface RequestInfo {
  readonly path: string;
  /** get, list, watch, create, update, patch, delete or deletecollection; without a target, the method in lower case. */
  readonly verb: string;
  /** Absent for discovery, health and the like. */
  readonly target: Target | undefined;
}

/** A request's query parameters. */
export interface Query {
  get(name: string): string | null;
  getAll(name: string): string[];
}

const VERBS: Readonly<Record<string, string>> = {
  GET: "get",
  HEAD: "get",
  POST: "create",
  PUT: "update",
  PATCH: "patch",
  DELETE: "delete",
};
const NAMESPACE_SUBRESOURCES = ["status", "finalize"];

export function requestInfoOf(method: string, path: string, query: Query): RequestInfo {
  const [root, ...parts] = segmentsOf(path);
  const group = root === "apis" ? parts.shift() : root === "api" ? "" : undefined;
  const version = parts.shift();
  const isWatchPath = parts.length > 1 && parts[0] === "watch";
  if (isWatchPath) parts.shift();
  const namespace = parts[0] === "namespaces" ? parts[1] : undefined;
  if (namespace && parts[2] && !NAMESPACE_SUBRESOURCES.includes(parts[2])) parts.splice(0, 2);
  const [plural, name, subresource, ...rest] = parts;
  if (group === undefined || !version || !plural) return { path, verb: method.toLowerCase(), target: undefined };

  let verb = VERBS[method] ?? method.toLowerCase();
  if (verb === "get" && (isWatchPath || (!name && isSet(query, "watch")))) verb = "watch";
  else if (verb === "get" && !name) verb = "list";
  else if (verb === "delete" && !name) verb = "deletecollection";
  const apiVersion = group ? `${group}/${version}` : version;
  return { path, verb, target: { group, version, apiVersion, plural, namespace, name, subresource, rest } };
}

/** Upstream reads every value of a flag as true, but for `0` and `false`. */
export function isSet(query: Query, flag: string): boolean {
  const value = query.get(flag);
  return value !== null && value !== "0" && value.toLowerCase() !== "false";
}

export function integerParameter(query: Query, name: string): number | undefined {
  const text = query.get(name);
  if (!text) return undefined;
  if (!/^[-+]?\d+$/.test(text)) throw badRequest(`strconv.ParseInt: parsing ${JSON.stringify(text)}: invalid syntax`);
  return Number(text);
}

function segmentsOf(path: string): string[] {
  const segments = path.split("/").filter(Boolean);
  try {
    return path.includes("%") ? segments.map(decodeURIComponent) : segments;
  } catch {
    throw badRequest(`invalid URL escape in ${JSON.stringify(path)}`);
  }
}
