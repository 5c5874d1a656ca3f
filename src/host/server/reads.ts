import { notFound } from "../../api/errors.ts";
import { shownAt, wireKindOf } from "../../apiserver/client-write.ts";
import { listOptionsOf, watchOptionsOf } from "../../apiserver/list-options.ts";
import { inKeyOrder } from "../../apiserver/pager.ts";
import { selectionOf } from "../../apiserver/selection.ts";
import { fromStored, storedResourceOf } from "../../apiserver/versions.ts";
import { type Call, presentationFor } from "./call.ts";
import type { Outcome } from "./exchange.ts";
import { listReply, objectReply } from "./rendering.ts";

export function get(call: Call): Outcome | Promise<Outcome> {
  const { kind, computed, exchange } = call;
  const { namespace, name = "", subresource } = call.target;
  const stored = computed
    ? computed.list(exchange.cluster, selectionOf(kind, call.target, exchange.query))[0]
    : exchange.cluster.store.get(storedResourceOf(kind), { namespace, name });
  if (!stored) throw notFound(kind.resource, name);
  const as = presentationFor(call, wireKindOf(kind, subresource));
  return objectReply(shownAt(kind, subresource, fromStored(kind, stored)), as);
}

export function list(call: Call): Outcome | Promise<Outcome> {
  const { kind, computed, target, services, exchange } = call;
  const selection = selectionOf(kind, target, exchange.query);
  const page = computed
    ? { metadata: {}, items: inKeyOrder(computed.list(exchange.cluster, selection)) }
    : services.pager.page(selection, listOptionsOf(exchange.query));
  return listReply(kind, page, presentationFor(call, kind));
}

export function watch(call: Call): Outcome {
  const { kind, target, services, exchange } = call;
  const selection = selectionOf(kind, target, exchange.query);
  services.watches.open(exchange, selection, presentationFor(call, kind), watchOptionsOf(exchange.query));
  return "taken";
}
