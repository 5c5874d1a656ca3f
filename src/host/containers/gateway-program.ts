// Runs in the gateway container, on the pods' network, and speaks HTTP/2 with Berth over its standard input and output.
// It listens and dials where Berth tells it to, and decides nothing. The build bundles it into one text.
import { createServer, type ServerHttp2Stream } from "node:http2";
import { Duplex } from "node:stream";
import { dial, framed, ignore, openDoor, splice } from "../traffic/flows.ts";
import type { Flow } from "../traffic/pod-host.ts";
import { type Order, TUNNEL_OPTIONS, TUNNEL_WINDOW_BYTES } from "./gateway-orders.ts";

const arrivals = new Map<number, Flow>();
let arrived = 0;

async function obey(order: Order, stream: ServerHttp2Stream): Promise<void> {
  if (order.to === "listen") {
    const door = await openDoor(order.protocol, order.address, order.port, (flow) => {
      arrivals.set(++arrived, flow);
      stream.write(`${arrived} ${flow.from}\n`);
    });
    if (stream.destroyed) return door.close();
    return stream.once("close", door.close).respond();
  }
  const peer =
    order.to === "dial" ? await dial(order.protocol, order.address, order.port) : arrivals.get(order.arrival)?.stream;
  if (order.to === "accept") arrivals.delete(order.arrival);
  if (!peer || stream.destroyed) return void (peer ?? stream).destroy();
  stream.respond();
  splice(peer, order.protocol === "UDP" ? framed(stream) : stream);
}

const server = createServer(TUNNEL_OPTIONS);
server.on("session", (session) => session.setLocalWindowSize(TUNNEL_WINDOW_BYTES));
server.on("stream", (stream, headers) => {
  stream.on("error", ignore);
  obey(JSON.parse(`${headers.order}`), stream).catch(({ message }: Error) => {
    if (!stream.destroyed) stream.respond({ ":status": 502, failure: message }, { endStream: true });
  });
});
server.emit("connection", Duplex.from({ readable: process.stdin, writable: process.stdout }));
process.stdin.once("end", () => process.exit());
