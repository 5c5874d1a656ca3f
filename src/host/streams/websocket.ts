import type { Duplex } from "node:stream";
import { createWebSocketStream, WebSocketServer } from "ws";
import { badRequest } from "../../api/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Exchange } from "../server/exchange.ts";
import { ignore } from "../traffic/flows.ts";

/** kubectl takes any other code, or none, for a failure. */
const NORMAL_CLOSURE = 1000;

/**
 * Checks that a client asks for a WebSocket in one of these protocols, and gives the function that accepts it.
 * The stream that this hands over reads one message at a time.
 */
export function offerWebSocket(
  { upgrade }: Exchange,
  protocols: readonly string[],
): (use: (messages: Duplex, close: () => void) => void) => void {
  const asked = upgrade?.request.headers["sec-websocket-protocol"]?.split(/\s*,\s*/) ?? [];
  const protocol = protocols.find((each) => asked.includes(each));
  if (!upgrade || !protocol)
    throw badRequest(`Upgrade request required: a WebSocket with the protocol ${protocols.join(" or ")}`);
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: LIMITS.requestBytes,
    handleProtocols: () => protocol,
  });
  return (use) =>
    server.handleUpgrade(upgrade.request, upgrade.socket, upgrade.head, (socket) =>
      use(createWebSocketStream(socket, { readableObjectMode: true }).on("error", ignore), () =>
        socket.close(NORMAL_CLOSURE),
      ),
    );
}
