import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE } from "../../base/clock.ts";
import { UserError } from "../../base/user-error.ts";
import { control, statusOf } from "../../host/state/control-client.ts";
import { readBerthKubeconfig } from "../../host/state/kubeconfig.ts";
import { removeKubeconfig } from "../../host/state/kubeconfig-file.ts";
import { ownClusterAt } from "../own-cluster.ts";

const PATIENCE = 2 * MINUTE;
const POLL_MS = 10;

/** Returns once the cluster has let go of its port and its files; with false if it had ended already. */
export async function stopCluster(kubeconfig: string): Promise<boolean> {
  const address = await ownClusterAt(kubeconfig);
  const status = await statusOf(address);
  if (!status) {
    await removeKubeconfig(kubeconfig, address);
    return false;
  }
  await control(address, "POST", "/stop");
  const deadline = Date.now() + PATIENCE;
  const isCleaningUp = async () => isAlive(status.pid) && (await readBerthKubeconfig(kubeconfig)) !== undefined;
  while (await isCleaningUp()) {
    if (Date.now() > deadline) throw new UserError(`the cluster was told to stop, but process ${status.pid} goes on`);
    await sleep(POLL_MS);
  }
  return true;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
