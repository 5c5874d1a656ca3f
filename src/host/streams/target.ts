// The checks that logs, exec and port-forward share.
import { ApiError, badRequest } from "../../api/errors.ts";
import { Nodes } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { allContainers } from "../../api/pod-state.ts";
import type { Exchange } from "../server/exchange.ts";

/** The container that a request names, or the pod's only one. */
export function chosenContainer({ query }: Exchange, { metadata, spec }: Pod): string {
  const names = (containers: readonly { readonly name: string }[]): string[] => containers.map(({ name }) => name);
  const asked = query.get("container") || (spec.containers.length === 1 ? spec.containers[0]?.name : undefined);
  const all = names([...allContainers(spec), ...(spec.ephemeralContainers ?? [])]);
  if (asked && all.includes(asked)) return asked;
  throw badRequest(
    asked
      ? `container ${asked} is not valid for pod ${metadata.name}`
      : `a container name must be specified for pod ${metadata.name}, choose one of: [${all.join(" ")}]`,
  );
}

export function checkReachable({ cluster }: Exchange, { metadata, spec: { nodeName } }: Pod): void {
  if (!nodeName) throw badRequest(`pod ${metadata.name} does not have a host assigned`);
  if (!isNodeReady(cluster.api.get(Nodes, { name: nodeName }))) {
    throw new ApiError(503, "ServiceUnavailable", `error dialing backend: node ${nodeName} is not ready`);
  }
}
