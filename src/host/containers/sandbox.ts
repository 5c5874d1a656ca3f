import { once } from "node:events";
import { Duplex } from "node:stream";
import type { Pod } from "../../api/generated/types.ts";
import { CLUSTER_DOMAIN } from "../traffic/dns-records.ts";
import { ignore } from "../traffic/flows.ts";
import type { Estate } from "./estate.ts";
import { addressOf, type Gateway, SERVICE_RANGE } from "./gateway.ts";
import { execute, remove, runIn } from "./processes.ts";

export const DNS_ADDRESS = "10.96.0.10";

/** An idle container that holds a pod's network, so that the pod keeps its address while its containers come and go. */
export interface Sandbox {
  readonly id: string;
  readonly address: string;
}

export function hostnameOf({ metadata, spec }: Pod): string {
  return spec.hostname ?? metadata.name.slice(0, 63).replace(/[-.]+$/, "");
}

export function podLabels({ metadata }: Pod): Record<string, string> {
  return { "berth.namespace": metadata.namespace ?? "", "berth.pod": metadata.name };
}

export async function startSandbox(pod: Pod, estate: Estate, gateway: Gateway): Promise<Sandbox> {
  const { client } = estate;
  const id = await estate.createTool(pod.metadata.name, ["sleep", "infinity"], {
    Hostname: hostnameOf(pod),
    Labels: podLabels(pod),
    HostConfig: { NetworkMode: estate.name, CapAdd: ["NET_ADMIN"], IpcMode: "shareable" },
  });
  try {
    await client.call("POST", `/containers/${id}/start`);
    const [address] = await Promise.all([
      addressOf(estate, id),
      runIn(client, id, ["ip", "route", "add", SERVICE_RANGE, "via", gateway.address]),
    ]);
    return { id, address };
  } catch (error) {
    await remove(client, id).catch(ignore);
    throw error;
  }
}

export function resolverFileOf({ metadata, spec: { dnsPolicy, dnsConfig = {} } }: Pod): string {
  const isOwn = dnsPolicy === "None";
  const searched =
    isOwn || dnsPolicy === "Default"
      ? []
      : [`${metadata.namespace}.svc.${CLUSTER_DOMAIN}`, `svc.${CLUSTER_DOMAIN}`, CLUSTER_DOMAIN];
  const options = dnsConfig.options?.map(({ name, value }) => (value ? `${name}:${value}` : name)) ?? [];
  return [
    `search ${[...searched, ...(dnsConfig.searches ?? [])].join(" ")}`,
    ...[...(isOwn ? [] : [DNS_ADDRESS]), ...(dnsConfig.nameservers ?? [])].map((address) => `nameserver ${address}`),
    `options ${[...(searched.length > 0 ? ["ndots:5"] : []), ...options].join(" ")}\n`,
  ].join("\n");
}

export function hostsFileOf(pod: Pod, address: string): string {
  const { namespace } = pod.metadata;
  const { subdomain, hostAliases = [] } = pod.spec;
  const name = hostnameOf(pod);
  const names = subdomain ? `${name}.${subdomain}.${namespace}.svc.${CLUSTER_DOMAIN}\t${name}` : name;
  const aliases = hostAliases.map(({ ip, hostnames = [] }) => `${ip}\t${hostnames.join("\t")}\n`);
  return `127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n${address}\t${names}\n${aliases.join("")}`;
}

/** Says one byte when it is connected, and then only passes bytes on. */
const LOOPBACK_RELAY = `
const peer = require("net").connect({ host: "127.0.0.1", port: +process.argv[1], allowHalfOpen: true }, () => {
  process.stdout.write("+");
  process.stdin.pipe(peer).pipe(process.stdout);
});
peer.on("error", () => process.exit(1)).on("end", () => process.stdout.write("", () => process.exit()));`;

/** Reaches a port that listens on the pod's loopback alone. It takes a process for each connection. */
export async function dialLoopback({ id }: Sandbox, port: number, estate: Estate): Promise<Duplex> {
  const command = [estate.node, "-e", LOOPBACK_RELAY, `${port}`];
  const { stdin, stdout, stderr, exited } = await execute(estate.client, id, { command, stdin: true, tty: false });
  exited.catch(ignore);
  stderr.resume();
  await once(stdout, "readable");
  if (!stdout.read(1)) throw new Error(`nothing listens on port ${port} in the pod`);
  return Duplex.from({ readable: stdout, writable: stdin });
}
