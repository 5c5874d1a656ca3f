import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { type Duplex, duplexPair, type Readable } from "node:stream";
import { badRequest } from "../../api/errors.ts";
import { Pods } from "../../api/generated/resources.ts";
import type { Pod } from "../../api/generated/types.ts";
import { isOf } from "../../api/resource.ts";
import { entryOf } from "../../base/collections.ts";
import { memoize } from "../../base/memoize.ts";
import { containerStatusesOf } from "../../kubelet/pod-status.ts";
import { SIMULATED_RUNTIME } from "../../kubelet/simulated.ts";
import type { Execution, Flow, Live, LogRequest, PodHost } from "./pod-host.ts";
import { SimulatedLog } from "./simulated-log.ts";

const LONGEST_LOGGED_PATH = 200;

interface Destination {
  readonly pod: Pod;
  readonly port: number;
}

const introductionOf = memoize(({ metadata, spec }: Pod): string => {
  const labels = Object.entries(metadata.labels ?? {}).map(([key, value]) => `${key}=${value}`);
  return [
    "This pod is simulated by Berth. To run its image, use berth up --runtime podman or docker.",
    `pod:       ${metadata.name}`,
    `namespace: ${metadata.namespace}`,
    `node:      ${spec.nodeName}`,
    `image:     ${spec.containers.map(({ image }) => image).join(", ")}`,
    `labels:    ${labels.sort().join(",") || "<none>"}`,
  ].join("\n");
});

const answerOf = ({ pod, port }: Destination): string => `${introductionOf(pod)}\nport:      ${port}\n`;

/** Pods that are only objects. Each answers on any port with a few lines about itself, without a socket of its own. */
export class SimulatedPods implements PodHost {
  readonly runtime = SIMULATED_RUNTIME;
  readonly #destinations = new WeakMap<object, Destination>();
  /** By uid, for the pods that were sent something or asked for their log. */
  readonly #logs = new Map<string, SimulatedLog>();
  #web: Server | undefined;
  #live: Live | undefined;
  #unfollow: (() => void) | undefined;

  start(live: Live): void {
    this.#live = live;
    this.#unfollow = live.cluster.store.follow(({ before, after }) => {
      const log = before && this.#logs.size > 0 ? this.#logs.get(before.metadata.uid) : undefined;
      log?.update(after && isOf(Pods, after) ? containerStatusesOf(after) : []);
      if (log && before && !after) this.#logs.delete(before.metadata.uid);
    });
  }

  deliver({ protocol, stream }: Pick<Flow, "protocol" | "stream">, pod: Pod, port: number): void {
    if (protocol === "UDP") {
      stream.on("data", () =>
        this.#current(pod) ? stream.write(Buffer.from(answerOf({ pod, port }))) : stream.destroy(),
      );
      return;
    }
    this.#destinations.set(stream, { pod, port });
    this.#web ??= createServer({ requireHostHeader: false }, (request, response) => this.#answer(request, response));
    this.#web.emit("connection", stream);
  }

  async forward(pod: Pod, port: number): Promise<Duplex> {
    const [outside, inside] = duplexPair();
    inside.once("close", () => outside.readableEnded || outside.push(null));
    outside.once("close", () => inside.destroy());
    this.deliver({ protocol: "TCP", stream: inside }, pod, port);
    return outside;
  }

  async logs(pod: Pod, request: LogRequest): Promise<Readable> {
    const status = containerStatusesOf(pod).find(({ name }) => name === request.container);
    if (!status) throw badRequest(`container "${request.container}" in pod "${pod.metadata.name}" is not available`);
    return this.#logOf(pod).read(status, request.container === pod.spec.containers[0]?.name, request, this.#now());
  }

  async exec({ metadata }: Pod): Promise<Execution> {
    throw badRequest(
      `pod ${metadata.name} is simulated, so no command can run in it; start the cluster with berth up --runtime podman (or docker)`,
    );
  }

  async close(): Promise<void> {
    this.#unfollow?.();
    for (const log of this.#logs.values()) log.update([]);
  }

  #answer({ socket, method, url = "" }: IncomingMessage, response: ServerResponse): void {
    const destination = this.#destinations.get(socket);
    if (!destination) return void socket.destroy();
    const pod = this.#current(destination.pod);
    // A pod that has gone answers the request in hand and closes, as a server does when it is told to stop.
    if (!pod) response.shouldKeepAlive = false;
    else
      this.#logOf(pod).add(
        this.#now(),
        `${method} ${url.slice(0, LONGEST_LOGGED_PATH).replace(/[^!-~]/g, "?")} on port ${destination.port}`,
      );
    const body = answerOf({ pod: pod ?? destination.pod, port: destination.port });
    const headers = {
      "content-type": "text/plain; charset=utf-8",
      "content-length": Buffer.byteLength(body),
      "x-content-type-options": "nosniff",
    };
    response.writeHead(200, headers).end(body);
  }

  #current({ metadata }: Pod): Pod | undefined {
    const pod = this.#live?.cluster.store.get(Pods, metadata);
    return pod?.metadata.uid === metadata.uid ? pod : undefined;
  }

  #logOf(pod: Pod): SimulatedLog {
    return entryOf(this.#logs, pod.metadata.uid, () => new SimulatedLog());
  }

  #now(): number {
    this.#live?.runner.tick();
    return this.#live?.cluster.clock.now ?? 0;
  }
}
