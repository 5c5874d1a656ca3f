import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { collectDefaultMetrics } from "prom-client";
import { UserError } from "../../base/user-error.ts";
import type { Metrics } from "./metrics.ts";

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Serves /healthz, /readyz and /metrics over plain HTTP. None of them names an object of the cluster. */
export async function startMonitor(
  { host, port }: Address,
  { registry }: Metrics,
  isReady: () => boolean,
): Promise<Server> {
  collectDefaultMetrics({ register: registry });
  const server = createServer(async ({ url = "" }, response) => {
    const answer = (status: number, text: string, type = "text/plain"): void => {
      response.writeHead(status, { "content-type": type }).end(text);
    };
    const [path] = url.split("?");
    if (path === "/metrics") answer(200, await registry.metrics(), registry.contentType);
    else if (path === "/readyz" && !isReady()) answer(503, "not in step with the cluster\n");
    else if (path === "/readyz" || path === "/healthz") answer(200, "ok\n");
    else answer(404, "the paths are /healthz, /readyz and /metrics\n");
  });
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new UserError(
      `cannot listen on ${host}:${port}: ${error.code === "EADDRINUSE" ? "the port is in use" : error.message}`,
    );
  });
  return server;
}
