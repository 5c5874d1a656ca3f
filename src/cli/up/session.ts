import { UserError } from "../../base/user-error.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { CONTROLS_PATH } from "../../host/server/control-paths.ts";
import { makeCredentials } from "../../host/server/credentials.ts";
import { json, type Step } from "../../host/server/exchange.ts";
import { type ServeOptions, type Server, serve } from "../../host/server/serve.ts";
import { clearKubeconfig, removeKubeconfig, writeKubeconfig } from "../../host/state/kubeconfig-file.ts";
import { DEFAULT_NAME } from "../../host/state/named-clusters.ts";
import type { UpFlags } from "./flags.ts";
import { makeCluster } from "./make-cluster.ts";

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Session {
  readonly cluster: ControlPlane;
  readonly server: Server;
  readonly isRestored: boolean;
  /** Resolves at `berth down`, and rejects when the cluster can no longer be stored. */
  readonly ended: Promise<void>;
}

/** Starts a cluster, serves it for as long as `use` takes, and leaves nothing behind but its data. */
export async function withCluster(
  flags: UpFlags,
  kubeconfig: string,
  use: (session: Session) => Promise<void>,
  steps: readonly Step[] = [],
) {
  await clearKubeconfig(kubeconfig);
  const state = flags.data ? new (await import("../../host/state/stored-state.ts")).StoredState(flags.data) : undefined;
  let server: Server | undefined;
  let [stop, fail] = [(): void => {}, (_error: unknown): void => {}];
  const ended = new Promise<void>((...settlers) => {
    [stop, fail] = settlers;
  });
  try {
    const cluster = await makeCluster(flags, state);
    const credentials = state?.saved?.credentials ?? makeCredentials();
    const { name = DEFAULT_NAME, speed, port } = flags;
    const options = {
      ...{ credentials, speed, port, steps: [stopping(stop), ...steps], whenDurable: state?.whenDurable },
      name: name === DEFAULT_NAME ? "berth" : `berth-${name}`,
    };
    server = await servePreferring(port ? undefined : state?.saved?.port, cluster, options);
    state?.begin(cluster, { credentials, port: server.port }, fail);
    writeKubeconfig(kubeconfig, server.kubeconfig);
    await use({ cluster, server, ended, isRestored: state?.saved !== undefined });
  } finally {
    await server?.close();
    // `berth down` waits for the kubeconfig to go, so that the data file is free by then.
    await Promise.resolve(state?.close()).finally(() => server && removeKubeconfig(kubeconfig, server));
  }
}

/** A stored cluster comes back on its old port if it can, so that its clients find it again. */
async function servePreferring(
  port: number | undefined,
  cluster: ControlPlane,
  options: ServeOptions,
): Promise<Server> {
  try {
    return await serve(cluster, port ? { ...options, port } : options);
  } catch (error) {
    if (port && error instanceof UserError) return serve(cluster, options);
    throw error;
  }
}

function stopping(stop: () => void): Step {
  return ({ info, response }) => {
    if (info.verb !== "post" || info.path !== `${CONTROLS_PATH}/stop`) return undefined;
    response.once("close", stop);
    return json({});
  };
}
