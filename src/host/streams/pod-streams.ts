import { Pods } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import type { Step } from "../server/exchange.ts";
import type { PodHost } from "../traffic/pod-host.ts";

/** Serves the subresources of a pod that stream. Their code is loaded when a client first asks for one. */
export function podStreams(host: PodHost): Step {
  return (exchange) => {
    const { target } = exchange.info;
    if (target?.apiVersion !== Pods.apiVersion || target.plural !== Pods.plural || !target.name) return undefined;
    const name = { namespace: target.namespace, name: target.name };
    const pod = (): Pod => exchange.cluster.api.get(Pods, name);
    switch (target.subresource) {
      case "log":
        return import("./logs.ts").then(({ serveLogs }) => serveLogs(exchange, pod(), host));
      case "exec":
      case "attach":
        return import("./exec.ts").then(({ serveExec }) => serveExec(exchange, pod(), host));
      case "portforward":
        return import("./port-forward.ts").then(({ servePortForward }) => servePortForward(exchange, pod(), host));
      default:
        return undefined;
    }
  };
}
