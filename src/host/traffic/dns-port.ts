import { UserError } from "../../base/user-error.ts";
import { type Door, framed, ignore, LOOPBACK, openDoor } from "./flows.ts";
import type { ClusterNetwork, Flow } from "./pod-host.ts";

const TRIES_FOR_A_FREE_PORT = 20;

/** Answers each query that a flow brings. */
export function serveDns({ protocol, stream }: Flow, resolve: ClusterNetwork["resolve"]): void {
  const messages = protocol === "TCP" ? framed(stream) : stream;
  const replies = new Set<Promise<void>>();
  messages.on("data", (query: Buffer) => {
    const reply: Promise<void> = resolve(query, protocol)
      .then((bytes) => void (bytes && messages.write(bytes)), ignore)
      .finally(() => replies.delete(reply));
    replies.add(reply);
  });
  messages.once("end", () => Promise.all(replies).then(() => messages.end()));
}

/** Listens on one port for both UDP and TCP. With 0, on any that is free for both. */
export async function openDnsPort(port: number, take: (flow: Flow) => void): Promise<Door> {
  for (let triesLeft = port === 0 ? TRIES_FOR_A_FREE_PORT : 1; triesLeft > 0; triesLeft--) {
    const tcp = await openDoor("TCP", LOOPBACK, port, take).catch(ignore);
    const udp = tcp && (await openDoor("UDP", LOOPBACK, tcp.port, take).catch(ignore));
    if (tcp && udp) {
      const close = (): void => {
        tcp.close();
        udp.close();
      };
      return { port: tcp.port, close };
    }
    if (tcp) tcp.close();
  }
  throw new UserError(
    `port ${port} cannot be used for DNS; choose another with --dns-port, or any free one with --dns-port 0`,
  );
}
