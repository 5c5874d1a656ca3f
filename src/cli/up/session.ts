import { UserError } from "../../base/user-error.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { type Dashboard, serveDashboard } from "../../host/dashboard/serve.ts";
import { runningCluster } from "../../host/dashboard/source.ts";
import { CONTROLS_PATH } from "../../host/server/control-paths.ts";
import { makeCredentials } from "../../host/server/credentials.ts";
import { json, type Step } from "../../host/server/exchange.ts";
import { type ServeOptions, type Server, serve } from "../../host/server/serve.ts";
import { clearKubeconfig, removeKubeconfig, writeKubeconfig } from "../../host/state/kubeconfig-file.ts";
import { DEFAULT_NAME } from "../../host/state/named-clusters.ts";
import { prepareTraffic, type Traffic } from "../../host/traffic/traffic.ts";
import { tuneForServing } from "../v8-tuning.ts";
import type { UpFlags } from "./flags.ts";
import { makeCluster } from "./make-cluster.ts";

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const GARBAGE_PERCENT = 200;

export interface Session {
  readonly cluster: ControlPlane;
  readonly server: Server;
  readonly isRestored: boolean;
  readonly dnsPort: number;
  readonly dashboardUrl: string;
  /** Resolves at a signal, with it, or at `berth down`. Rejects when the cluster can no longer be stored. */
  readonly ended: Promise<NodeJS.Signals | undefined>;
}

/** Starts a cluster, serves it for as long as `use` takes, and leaves nothing behind but its data. */
export async function withCluster(
  flags: UpFlags,
  kubeconfig: string,
  use: (session: Session) => Promise<void>,
  steps: readonly Step[] = [],
): Promise<void> {
  await clearKubeconfig(kubeconfig);
  const state = flags.data ? new (await import("../../host/state/stored-state.ts")).StoredState(flags.data) : undefined;
  let [server, traffic, dashboard]: [Server?, Traffic?, Dashboard?] = [];
  let [stop, fail] = [(_signal?: NodeJS.Signals): void => {}, (_error: unknown): void => {}];
  const ended = new Promise<NodeJS.Signals | undefined>((...settlers) => {
    [stop, fail] = settlers;
  });
  try {
    traffic = await prepareTraffic(flags);
    const cluster = await makeCluster(flags, state, traffic.kubelet);
    // From here on there is something to clean up, and no further Ctrl-C may cut that short.
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
    const credentials = state?.saved?.credentials ?? makeCredentials();
    const { name = DEFAULT_NAME, speed, port } = flags;
    const context = name === DEFAULT_NAME ? "berth" : `berth-${name}`;
    dashboard = await serveDashboard(runningCluster(context, cluster));
    server = await servePreferring(port ? undefined : state?.saved?.port, cluster, {
      name: context,
      dashboardUrl: dashboard.url,
      port,
      credentials,
      speed,
      steps: [stopping(stop), traffic.step, ...steps],
      whenDurable: state?.whenDurable,
    });
    state?.begin(cluster, { credentials, port: server.port }, fail);
    const { dnsPort } = await traffic.start({ cluster, runner: server.runner });
    writeKubeconfig(kubeconfig, server.kubeconfig);
    tuneForServing(GARBAGE_PERCENT);
    await use({ cluster, server, dnsPort, dashboardUrl: dashboard.url, ended, isRestored: state?.saved !== undefined });
  } finally {
    // `berth down` waits for the kubeconfig to go, so that comes last. One failure does not skip the rest.
    await Promise.resolve(server?.close())
      .finally(() => dashboard?.close())
      .finally(() => traffic?.close())
      .finally(() => state?.close())
      .finally(() => server && removeKubeconfig(kubeconfig, server));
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
    response.once("close", () => stop());
    return json({});
  };
}
