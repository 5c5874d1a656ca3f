// How the commands that steer a running `berth up` find it. They never contact any other cluster.
import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import type { Command } from "commander";
import { UserError } from "../base/user-error.ts";
import { type ClusterAddress, readBerthKubeconfig } from "../host/state/kubeconfig.ts";
import { DEFAULT_NAME, filesOf } from "../host/state/named-clusters.ts";

export interface OwnClusterFlags {
  readonly name?: string | undefined;
  readonly kubeconfig?: string | undefined;
}

export function addOwnClusterFlags(command: Command): Command {
  return command
    .option("--name <name>", "the cluster's name (default: the cluster of $KUBECONFIG, or else the one named default)")
    .option("--kubeconfig <file>", "the kubeconfig that berth up wrote");
}

export function kubeconfigMeant({ name, kubeconfig }: OwnClusterFlags): string {
  if (name && kubeconfig) throw new UserError("give a cluster's name or its --kubeconfig, not both");
  const [current] = name ? [] : (process.env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  return kubeconfig ?? current ?? filesOf(name ?? DEFAULT_NAME).kubeconfig;
}

export async function ownClusterAt(kubeconfig: string): Promise<ClusterAddress> {
  if (!existsSync(kubeconfig)) throw new UserError(`no cluster runs at ${kubeconfig}; start one with berth up`);
  const address = await readBerthKubeconfig(kubeconfig);
  if (address) return address;
  throw new UserError(
    `${kubeconfig} is not from berth up, and Berth changes only its own clusters; choose one with --name`,
  );
}

/** Calls a control of the cluster that the flags mean. */
export async function steer<Answer>(flags: OwnClusterFlags, method: "GET" | "POST", path: string): Promise<Answer> {
  const address = await ownClusterAt(kubeconfigMeant(flags));
  return (await import("../host/state/control-client.ts")).control(address, method, path);
}
