import type { Duplex } from "node:stream";
import type { Controller } from "../../controllers/controller.ts";
import { kubeletOn } from "../../kubelet/kubelet.ts";
import type { Step } from "../server/exchange.ts";
import { podStreams } from "../streams/pod-streams.ts";
import { Balancer } from "./balancer.ts";
import { openDnsPort, serveDns } from "./dns-port.ts";
import { HostPorts } from "./host-ports.ts";
import type { ClusterNetwork, Flow, Live, PodHost } from "./pod-host.ts";
import type { RUNTIMES } from "./runtimes.ts";
import { SimulatedPods } from "./simulated-pods.ts";

export interface TrafficOptions {
  readonly runtime?: (typeof RUNTIMES)[number] | undefined;
  /** Lets real containers be privileged, mount the host's files and share its namespaces. */
  readonly allowHostAccess?: boolean | undefined;
  /** The file that the cluster is kept in. What real containers write to claims is then kept in a folder beside it. */
  readonly data?: string | undefined;
  /** By default, a free one. */
  readonly dnsPort?: number | undefined;
}

/** All that makes a cluster's pods reachable. */
export interface Traffic {
  /** For the ControlPlane's options. */
  readonly kubelet: readonly Controller[];
  /** For the API server's options: logs, exec and port-forward. */
  readonly step: Step;
  /** Opens the node ports and the DNS port, and lets containers start. Call it once the cluster is served. */
  start(live: Live): Promise<{ readonly dnsPort: number }>;
  /** Drops every connection and removes every container. */
  close(): Promise<void>;
}

/**
 * Comes before the cluster, which needs its kubelet. It fails at once when the container engine cannot be reached.
 * @example
 * const traffic = await prepareTraffic({ runtime: "podman" });
 * const cluster = new ControlPlane({ now: Date.now(), kubelet: traffic.kubelet });
 * const { runner } = await serve(cluster, { steps: [traffic.step] });
 * await traffic.start({ cluster, runner });
 */
export async function prepareTraffic(options: TrafficOptions = {}): Promise<Traffic> {
  const pods = await podHostFor(options);
  const doors: { close(): unknown }[] = [];
  const connections = new Set<Duplex>();
  const tracked = (flow: Flow): Flow => {
    connections.add(flow.stream.once("close", () => connections.delete(flow.stream)));
    return flow;
  };
  return {
    kubelet: kubeletOn(pods.runtime),
    step: podStreams(pods),
    async start(live) {
      const { store } = live.cluster;
      const balancer = new Balancer(live.cluster, pods);
      const deliver: ClusterNetwork["deliver"] = (flow, service, port) => {
        live.runner.tick();
        balancer.deliver(tracked(flow), service, port);
      };
      const resolver =
        (looksOutside: boolean): ClusterNetwork["resolve"] =>
        async (query, protocol) =>
          (await import("./dns.ts")).answer(query, protocol, { store, looksOutside });
      const dns = await openDnsPort(options.dnsPort ?? 0, (flow) => serveDns(tracked(flow), resolver(false)));
      doors.push(dns, new HostPorts(live, deliver));
      pods.start(live, { deliver, resolve: resolver(true) });
      return { dnsPort: dns.port };
    },
    async close() {
      await Promise.all(doors.splice(0).map((door) => door.close()));
      for (const connection of connections) connection.destroy();
      await pods.close();
    },
  };
}

async function podHostFor(options: TrafficOptions): Promise<PodHost> {
  const { runtime = "simulated" } = options;
  if (runtime === "simulated") return new SimulatedPods();
  const { openContainerPods } = await import("../containers/container-pods.ts");
  return openContainerPods(runtime, options);
}
