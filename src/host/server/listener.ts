import { once } from "node:events";
import { type IncomingMessage, ServerResponse } from "node:http";
import { createSecureServer } from "node:http2";
import type { AddressInfo, Socket } from "node:net";
import { UserError } from "../../base/user-error.ts";
import type { Credentials } from "./credentials.ts";
import type { Exchange } from "./exchange.ts";

export const HOST = "127.0.0.1";
const MOST_STREAMS = 1000;
/** In megabytes. Node refuses new streams on a connection whose unsent replies pass this. */
const SESSION_MEMORY = 1024;

export type Incoming = Pick<Exchange, "request" | "response" | "upgrade">;

export interface Listener {
  readonly port: number;
  /** Drops every connection. */
  close(): Promise<void>;
}

/** HTTPS on loopback, in HTTP/2 and HTTP/1.1. */
export async function listen(
  port: number,
  { authority, certificate, key }: Credentials,
  handle: (incoming: Incoming) => void,
): Promise<Listener> {
  const server = createSecureServer({
    cert: certificate,
    key,
    // Without an authority of its own, Node would parse its whole bundle of public ones.
    ca: authority,
    allowHTTP1: true,
    noDelay: true,
    settings: { maxConcurrentStreams: MOST_STREAMS },
    maxSessionMemory: SESSION_MEMORY,
  });
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  server.on("request", (request, response) => handle({ request, response, upgrade: undefined }));
  server.on("upgrade", (request: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.on("error", () => socket.destroy());
    // A refusal is an ordinary reply, which Node leaves to us once the client has asked for an upgrade.
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.once("finish", () => socket.end()).assignSocket(socket);
    handle({ request, response, upgrade: { request, socket, head } });
  });
  await once(server.listen(port, HOST), "listening").catch((error: NodeJS.ErrnoException) => {
    const why = error.code === "EADDRINUSE" ? "is in use" : `cannot be used (${error.code})`;
    throw new UserError(`port ${port} ${why}; choose another with --port, or any free one with --port 0`);
  });
  // Failing to accept one connection, for want of file descriptors say, must not end the others.
  server.on("error", (error) => console.error(`berth: ${error.message}`));
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
