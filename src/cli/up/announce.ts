import { Nodes } from "../../api/generated/resources.ts";
import { KUBERNETES_VERSION } from "../../api/well-known.ts";
import { counted } from "../../base/wording.ts";
import { printable } from "../terminal.ts";
import type { Session } from "./session.ts";

export function summaryOf({ cluster, server, dnsPort, dashboardUrl, isRestored }: Session): string {
  const nodes = counted(cluster.store.count(Nodes), "node");
  const api = `Kubernetes ${KUBERNETES_VERSION} is ${isRestored ? "back" : "up"} at ${server.url} with ${nodes}.`;
  return `${api} Its DNS is on 127.0.0.1:${dnsPort}.\nThe dashboard is at ${dashboardUrl}`;
}

/** Only the line for the shell goes to stdout, so that `eval "$(berth up --detach)"` works. */
export function announce(summary: string, kubeconfig: string, howToStop: string): void {
  console.error(`${summary}\n${howToStop} Point kubectl at it with:`);
  console.log(exportLine(kubeconfig));
}

export function exportLine(kubeconfig: string): string {
  const quoted = /^[\w./+@:-]+$/.test(kubeconfig) ? kubeconfig : `'${kubeconfig.replaceAll("'", "'\\''")}'`;
  return `export KUBECONFIG=${printable(quoted)}`;
}
