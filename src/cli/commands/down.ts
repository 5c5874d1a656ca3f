import type { Command } from "commander";
import { DEFAULT_NAME } from "../../host/state/named-clusters.ts";
import { kubeconfigMeant, type OwnClusterFlags } from "../own-cluster.ts";

export function register(program: Command): void {
  program
    .command("down")
    .description("Stop a cluster that berth up runs. Its objects are gone, unless it has a --data file.")
    .argument("[name]", "the cluster's name (default: default)")
    .option("--kubeconfig <file>", "the kubeconfig that berth up wrote")
    .action((name: string | undefined, { kubeconfig }: OwnClusterFlags) =>
      // What is lost here cannot be undone, so it does not depend on the environment.
      down(kubeconfigMeant({ name: name ?? (kubeconfig ? undefined : DEFAULT_NAME), kubeconfig })),
    );
}

async function down(kubeconfig: string): Promise<void> {
  const { stopCluster } = await import("../up/stop.ts");
  const wasRunning = await stopCluster(kubeconfig);
  console.error(wasRunning ? "The cluster is stopped." : "The cluster had ended already; its kubeconfig is removed.");
}
