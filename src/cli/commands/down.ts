import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { MINUTE } from "../../base/clock.ts";
import { UserError } from "../../base/user-error.ts";
import { readBerthKubeconfig } from "../../host/state/kubeconfig.ts";
import { removeKubeconfig } from "../../host/state/kubeconfig-file.ts";
import { DEFAULT_NAME } from "../../host/state/named-clusters.ts";
import { kubeconfigMeant, type OwnClusterFlags, ownClusterAt } from "../own-cluster.ts";

const PATIENCE = 2 * MINUTE;
const POLL_MS = 10;

export function register(program: Command): void {
  program
    .command("down")
    .summary("stop a cluster")
    .description("Stop a cluster that berth up runs. Its objects are gone, unless it has a --data file.")
    .argument("[name]", "the cluster's name (default: default)")
    .option("--kubeconfig <file>", "the kubeconfig that berth up wrote")
    .action((name: string | undefined, { kubeconfig }: OwnClusterFlags) =>
      // What is lost here cannot be undone, so it does not depend on the environment.
      down(kubeconfigMeant({ name: name ?? (kubeconfig ? undefined : DEFAULT_NAME), kubeconfig })),
    );
}

async function down(kubeconfig: string): Promise<void> {
  const address = await ownClusterAt(kubeconfig);
  const { control, statusOf } = await import("../../host/state/control-client.ts");
  const status = await statusOf(address);
  if (!status) {
    await removeKubeconfig(kubeconfig, address);
    console.error("The cluster had ended already; its kubeconfig is removed.");
    return;
  }
  await control(address, "POST", "/stop");
  const deadline = Date.now() + PATIENCE;
  const isCleaningUp = async () => isAlive(status.pid) && (await readBerthKubeconfig(kubeconfig)) !== undefined;
  while (await isCleaningUp()) {
    if (Date.now() > deadline) throw new UserError(`the cluster was told to stop, but process ${status.pid} goes on`);
    await sleep(POLL_MS);
  }
  console.error("The cluster is stopped.");
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
