import { attempt } from "../../api/errors.ts";
import { parseFieldSelector } from "../../apiserver/parse-selector.ts";
import { authorize } from "../../apiserver/rbac/authorize.ts";
import { nameIn } from "../../apiserver/selection.ts";
import type { Gate } from "../auth/gate.ts";
import type { Exchange, Step } from "./exchange.ts";

/** The first step: who asks, and whether they may. */
export function guard(gate: Gate): Step {
  return (exchange) => {
    exchange.user = gate.identify(exchange.request.rawHeaders);
    checkAllowed(exchange, exchange.info.verb);
    return undefined;
  };
}

/** Refuses unless the user may do `verb` to what the request names. */
export function checkAllowed({ cluster, user, query, info: { path, target } }: Exchange, verb: string): void {
  if (!target) authorize(cluster.store, user, { verb, path });
  else {
    const { group, plural: resource, subresource, namespace } = target;
    const name = target.name ?? (verb === "list" || verb === "watch" ? selectedName(query) : undefined);
    authorize(cluster.store, user, { verb, group, resource, subresource, namespace, name });
  }
}

function selectedName(query: URLSearchParams): string | undefined {
  const requirements = attempt(() => parseFieldSelector(query.get("fieldSelector") ?? ""));
  return Array.isArray(requirements) ? nameIn(requirements) : undefined;
}
