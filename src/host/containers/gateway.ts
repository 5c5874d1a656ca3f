import { once } from "node:events";
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from "node:http2";
import { createInterface } from "node:readline";
import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { framed, ignore } from "../traffic/flows.ts";
import type { Flow, Protocol } from "../traffic/pod-host.ts";
import { splitOutput } from "./engine-client.ts";
import type { Estate } from "./estate.ts";
import { type Order, TUNNEL_OPTIONS, TUNNEL_WINDOW_BYTES } from "./gateway-orders.ts";

/** gateway-program.ts, which the build fills in. */
declare const GATEWAY_PROGRAM: string;

export const SERVICE_RANGE = "10.96.0.0/16";

/**
 * Berth's foot in the pods' network: a container that has every Service address, and to which the pods route them.
 * It is reached through the engine's own connection, so it needs no port, route or privilege on this machine.
 */
export class Gateway {
  readonly address: string;
  /** Resolves if the gateway is lost, with its last words. */
  readonly lost: Promise<string>;
  readonly #session: ClientHttp2Session;

  private constructor(address: string, session: ClientHttp2Session, lost: Promise<string>) {
    this.address = address;
    this.#session = session;
    this.lost = lost;
  }

  static async start(estate: Estate): Promise<Gateway> {
    const script = `ip route add local ${SERVICE_RANGE} dev lo && exec "$0" -e "$1"`;
    const id = await estate.createTool("gateway", ["sh", "-c", script, estate.node, GATEWAY_PROGRAM], {
      OpenStdin: true,
      StdinOnce: true,
      HostConfig: { NetworkMode: estate.name, CapAdd: ["NET_ADMIN"] },
    });
    const query = {
      stream: true,
      stdin: true,
      stdout: true,
      stderr: true,
      ...(estate.engine.name === "podman" && { detachKeys: "" }),
    };
    const socket = await estate.client.hijack(`/containers/${id}/attach`, { query });
    const { stdout, stderr } = splitOutput(socket);
    const lost = text(stderr);
    await estate.client.call("POST", `/containers/${id}/start`);
    const tunnel = Duplex.from({ readable: stdout, writable: socket }).on("error", ignore);
    const session = connect("http://gateway", { ...TUNNEL_OPTIONS, createConnection: () => tunnel }).on(
      "error",
      ignore,
    );
    const greeted = new Promise<undefined>((resolve) => session.once("remoteSettings", () => resolve(undefined)));
    const lastWords = await Promise.race([greeted, lost]);
    if (lastWords !== undefined) throw new Error(`the gateway to the pods' network did not start: ${lastWords.trim()}`);
    session.setLocalWindowSize(TUNNEL_WINDOW_BYTES);
    return new Gateway(await addressOf(estate, id), session, lost);
  }

  dial(protocol: Protocol, address: string, port: number): Promise<Duplex> {
    return this.#flow({ to: "dial", protocol, address, port });
  }

  /** Returns the way to stop. */
  listen(protocol: Protocol, address: string, port: number, take: (flow: Flow) => void): () => void {
    if (this.#session.destroyed) return ignore;
    const door = this.#send({ to: "listen", protocol, address, port });
    createInterface(door)
      .on("error", ignore)
      .on("line", (line) => {
        const [arrival, from = ""] = line.split(" ");
        this.#flow({ to: "accept", protocol, arrival: Number(arrival) }).then(
          (stream) => take({ protocol, stream, from }),
          ignore,
        );
      });
    return () => door.destroy();
  }

  close(): void {
    this.#session.destroy();
  }

  #send(order: Order): ClientHttp2Stream {
    return this.#session.request({ ":method": "POST", order: JSON.stringify(order) }).on("error", ignore);
  }

  async #flow(order: Order): Promise<Duplex> {
    const stream = this.#send(order);
    const [headers] = await Promise.race([once(stream, "response"), once(stream, "close")]);
    if (headers?.[":status"] === 200) return order.protocol === "UDP" ? framed(stream) : stream;
    stream.destroy();
    throw new Error(headers?.failure ?? "the connection was lost");
  }
}

/** A running container's address on the cluster's network. */
export async function addressOf({ client, name }: Estate, id: string): Promise<string> {
  type Inspected = { NetworkSettings: { Networks?: Record<string, { IPAddress: string }> } };
  const address = (await client.call<Inspected>("GET", `/containers/${id}/json`)).NetworkSettings.Networks?.[name]
    ?.IPAddress;
  if (!address) throw new Error(`the container has no address on the network ${name}`);
  return address;
}
