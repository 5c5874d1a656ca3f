// Listening, dialling and joining, alike for TCP and UDP.
import { createSocket, type RemoteInfo } from "node:dgram";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, isIPv6 } from "node:net";
import { Duplex } from "node:stream";
import { FrameCutter } from "./frames.ts";
import type { Flow, Protocol } from "./pod-host.ts";

export const LOOPBACK = "127.0.0.1";

const UDP_IDLE_MS = 30_000;
const MOST_UDP_CLIENTS = 4096;

export interface Door {
  readonly port: number;
  /** Stops listening. TCP connections that were accepted go on. */
  close(): void;
}

export function openDoor(protocol: Protocol, address: string, port: number, take: (flow: Flow) => void): Promise<Door> {
  return (protocol === "TCP" ? listenTcp : listenUdp)(address, port, take);
}

async function listenTcp(address: string, port: number, take: (flow: Flow) => void): Promise<Door> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (stream) => {
    stream.on("error", ignore);
    take({ protocol: "TCP", stream, from: stream.remoteAddress ?? "" });
  });
  await once(server.listen(port, address), "listening");
  // Failing to accept one connection must not end the others.
  server.on("error", ignore);
  return { port: (server.address() as AddressInfo).port, close: () => void server.close() };
}

async function listenUdp(address: string, port: number, take: (flow: Flow) => void): Promise<Door> {
  const socket = createSocket("udp4");
  await once(socket.bind(port, address), "listening").catch((error) => {
    socket.close();
    throw error;
  });
  const clients = new Map<string, Datagrams>();
  const meet = (key: string, client: RemoteInfo): Datagrams => {
    const stream = new Datagrams((datagram) => socket.send(datagram, client.port, client.address));
    stream.once("close", () => clients.delete(key));
    clients.set(key, stream);
    take({ protocol: "UDP", stream, from: client.address });
    return stream;
  };
  socket.on("error", ignore).on("message", (datagram, client) => {
    const key = `${client.address}:${client.port}`;
    const stream = clients.get(key) ?? (clients.size < MOST_UDP_CLIENTS ? meet(key, client) : undefined);
    stream?.receive(datagram);
  });
  return {
    port: socket.address().port,
    close() {
      for (const stream of clients.values()) stream.destroy();
      socket.close();
    },
  };
}

/** One UDP conversation. It drops what its reader cannot keep up with, and ends when it falls silent. */
class Datagrams extends Duplex {
  readonly #send: (datagram: Buffer) => void;
  readonly #idle = setTimeout(() => this.destroy(), UDP_IDLE_MS).unref();

  constructor(send: (datagram: Buffer) => void) {
    super({ objectMode: true, highWaterMark: 1024, read: ignore });
    this.#send = send;
    this.on("error", ignore).once("close", () => clearTimeout(this.#idle));
  }

  receive(datagram: Buffer): void {
    if (this.destroyed || this.readableLength >= this.readableHighWaterMark) return;
    this.#idle.refresh();
    this.push(datagram);
  }

  override _write(datagram: Buffer, _: string, done: () => void): void {
    this.#idle.refresh();
    this.#send(datagram);
    done();
  }
}

/** Resolves once a TCP peer has accepted. */
export async function dial(protocol: Protocol, host: string, port: number): Promise<Duplex> {
  if (protocol === "TCP") {
    const socket = connect({ host, port, allowHalfOpen: true, noDelay: true });
    await once(socket, "connect");
    return socket.on("error", ignore);
  }
  const socket = createSocket(isIPv6(host) ? "udp6" : "udp4");
  const stream = new Datagrams((datagram) => socket.send(datagram)).once("close", () => socket.close());
  socket.on("message", (datagram) => stream.receive(datagram)).on("error", (error) => stream.destroy(error));
  socket.connect(port, host);
  await once(socket, "connect");
  return stream;
}

/** Joins two streams. Each direction ends by itself; a side that breaks takes the other with it. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    if (from.destroyed) to.destroy();
    from.on("error", ignore).once("close", () => (from.readableEnded && from.writableFinished) || to.destroy());
    from.pipe(to);
  }
}

/** Joins a client to a peer that is still being dialled. */
export function relay(client: Duplex, peer: Promise<Duplex>): void {
  peer.then(
    (stream) => splice(client, stream),
    () => client.destroy(),
  );
}

/** Carries datagrams over a stream of bytes, each behind two bytes of length. DNS over TCP is framed like this too. */
export function framed(bytes: Duplex): Duplex {
  const cutter = new FrameCutter(2, (head) => head.readUInt16BE());
  const datagrams = new Duplex({
    objectMode: true,
    read: () => void bytes.resume(),
    write(datagram: Buffer, _, done) {
      bytes.write(Buffer.concat([Buffer.of(datagram.length >> 8, datagram.length), datagram]), done);
    },
    final: (done) => void bytes.end(done),
  });
  bytes.on("data", (chunk: Buffer) => {
    for (const { body } of cutter.cut(chunk)) if (!datagrams.push(body)) bytes.pause();
  });
  bytes
    .on("error", ignore)
    .once("end", () => datagrams.push(null))
    .once("close", () => datagrams.destroy());
  return datagrams.on("error", ignore).once("close", () => bytes.destroy());
}

/** For errors that concern one peer only, whose stream closes anyway. */
export function ignore(): void {}
