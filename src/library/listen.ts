import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ControlPlane } from "../cluster/control-plane.ts";
import { serve } from "../host/server/serve.ts";
import { writeKubeconfig } from "../host/state/kubeconfig-file.ts";
import { prepareTraffic } from "../host/traffic/traffic.ts";

export interface ListenOptions {
  /** By default, a free one. */
  readonly port?: number | undefined;
  /** Seconds of the cluster's time in one real second. By default 1; at 0, only `advance` moves the clock. */
  readonly speed?: number | undefined;
}

export interface Listening {
  readonly url: string;
  /** The path of a kubeconfig for the administrator. The file goes when the cluster is closed. */
  readonly kubeconfig: string;
  close(): Promise<void>;
}

export async function listen(plane: ControlPlane, options: ListenOptions): Promise<Listening> {
  const traffic = await prepareTraffic();
  const server = await serve(plane, { ...options, steps: [traffic.step] });
  const folder = mkdtempSync(join(tmpdir(), "berth-"));
  const kubeconfig = join(folder, "kubeconfig");
  await traffic.start({ cluster: plane, runner: server.runner });
  writeKubeconfig(kubeconfig, server.kubeconfig);
  const close = async (): Promise<void> => {
    await Promise.all([server.close(), traffic.close()]);
    rmSync(folder, { recursive: true, force: true });
  };
  return { url: server.url, kubeconfig, close };
}
