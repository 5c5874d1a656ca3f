import { Nodes } from "../../api/generated/resources.ts";
import { KUBERNETES_VERSION } from "../../api/well-known.ts";
import { counted } from "../../base/wording.ts";
import { printable } from "../terminal.ts";
import type { Session } from "./session.ts";

export function summaryOf({ cluster, server, isRestored }: Session): string {
  const nodes = counted(cluster.store.count(Nodes), "node");
  return `Kubernetes ${KUBERNETES_VERSION} is ${isRestored ? "back" : "up"} at ${server.url} with ${nodes}.`;
}

/** Only the line for the shell goes to stdout, so that `eval "$(berth up --detach)"` works. */
export function announce(summary: string, kubeconfig: string, howToStop: string): void {
  const quoted = /^[\w./+@:-]+$/.test(kubeconfig) ? kubeconfig : `'${kubeconfig.replaceAll("'", "'\\''")}'`;
  console.error(`${summary} ${howToStop} Point kubectl at it with:`);
  console.log(`export KUBECONFIG=${printable(quoted)}`);
}
