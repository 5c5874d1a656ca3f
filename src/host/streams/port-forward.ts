import type { Duplex } from "node:stream";
import { Pods } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import type { Exchange, Outcome } from "../server/exchange.ts";
import { splice } from "../traffic/flows.ts";
import type { PodHost } from "../traffic/pod-host.ts";
import { serveSpdy } from "./spdy.ts";
import { checkReachable } from "./target.ts";
import { offerWebSocket } from "./websocket.ts";

const PROTOCOL = "portforward.k8s.io";
const SPDY_ACCEPTED = `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\nX-Stream-Protocol-Version: ${PROTOCOL}\r\n\r\n`;

/** kubectl speaks SPDY inside a WebSocket. Older clients speak it on the bare connection. */
export function servePortForward(exchange: Exchange, pod: Pod, host: PodHost): Outcome {
  checkReachable(exchange, pod);
  const { upgrade, cluster } = exchange;
  const connect = async (port: number): Promise<Duplex> => {
    const current = cluster.store.get(Pods, pod.metadata);
    if (current?.metadata.uid !== pod.metadata.uid || current.status.phase !== "Running")
      throw new Error("the pod is not running");
    if (!Number.isInteger(port) || port < 1 || port > 65_535) throw new Error("that is no port");
    return host.forward(current, port);
  };
  if (upgrade?.request.headers.upgrade?.toUpperCase() === "SPDY/3.1") {
    upgrade.socket.write(SPDY_ACCEPTED);
    upgrade.socket.unshift(upgrade.head);
    forwardAll(upgrade.socket, pod, connect);
  } else offerWebSocket(exchange, [`SPDY/3.1+${PROTOCOL}`])((connection) => forwardAll(connection, pod, connect));
  return "taken";
}

/** For each connection a client opens a stream for errors, and then one for data, with the same request id. */
function forwardAll(connection: Duplex, { metadata }: Pod, connect: (port: number) => Promise<Duplex>): void {
  const unpaired = new Map<string | undefined, Duplex>();
  void serveSpdy(connection, (stream, headers) => {
    const [id, port] = [headers.get("requestid"), Number(headers.get("port"))];
    if (headers.get("streamtype") === "error") return void unpaired.set(id, stream.resume());
    const errors = unpaired.get(id);
    unpaired.delete(id);
    const finish = (): void => void (errors?.writableEnded || errors?.end());
    stream.once("finish", finish).once("close", finish);
    connect(port).then(
      (peer) => splice(stream, peer),
      ({ message }: Error) => {
        errors?.end(`error forwarding port ${port} to pod ${metadata.name}, uid ${metadata.uid}: ${message}`);
        stream.resume().end();
      },
    );
  });
}
