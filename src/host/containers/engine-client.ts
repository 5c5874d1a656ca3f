// The Docker Engine API, which podman serves too.
import { once } from "node:events";
import { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import type { Socket } from "node:net";
import { PassThrough, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { ignore } from "../traffic/flows.ts";
import { FrameCutter } from "../traffic/frames.ts";

/** A refusal, in the engine's words. */
class EngineError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface Call {
  readonly query?: Readonly<Record<string, string | number | boolean>>;
  /** JSON, or the bytes of a tar archive. */
  readonly body?: unknown;
  readonly signal?: AbortSignal | undefined;
}

export class EngineClient {
  readonly #socketPath: string;
  readonly #version: string;

  /** `version` begins each path: `/v1.41`, or nothing. */
  constructor(socketPath: string, version: string) {
    this.#socketPath = socketPath;
    this.#version = version;
  }

  /** The reply's body, as it arrives. */
  async open(method: string, path: string, call: Call = {}): Promise<IncomingMessage> {
    const [response]: IncomingMessage[] = await once(this.#send(method, path, call, {}), "response");
    if (response && (response.statusCode ?? 0) < 400) return response.on("error", ignore);
    throw await refusalIn(response);
  }

  async call<Reply = void>(method: string, path: string, call: Call = {}): Promise<Reply> {
    const body = await text(await this.open(method, path, call));
    return body ? JSON.parse(body) : (undefined as Reply);
  }

  /** For a pull or an import, whose reply is a line of JSON for each step, and may end in a failure. */
  async follow(path: string, call: Call): Promise<void> {
    const lines = (await text(await this.open("POST", path, call))).trim().split("\n");
    const failure = lines.map((line): { error?: string } => JSON.parse(line || "{}")).find(({ error }) => error);
    if (failure?.error) throw new EngineError(500, failure.error);
  }

  /** For attach and exec, which turn the connection into a process's input and output. */
  hijack(path: string, call: Call): Promise<Socket> {
    return new Promise((resolve, reject) => {
      this.#send("POST", path, call, { connection: "Upgrade", upgrade: "tcp" })
        .once("error", reject)
        .once("response", (response) => refusalIn(response).then(reject, reject))
        .once("upgrade", (_, socket, head) => {
          socket.allowHalfOpen = true;
          socket.on("error", ignore).unshift(head);
          resolve(socket);
        });
    });
  }

  #send(method: string, path: string, { query = {}, body, signal }: Call, more: OutgoingHttpHeaders): ClientRequest {
    const search = new URLSearchParams(
      Object.entries(query).map(([name, value]): [string, string] => [name, `${value}`]),
    );
    const bytes = body === undefined || body instanceof Buffer ? body : JSON.stringify(body);
    const headers = { "content-type": body instanceof Buffer ? "application/x-tar" : "application/json", ...more };
    const options = {
      socketPath: this.#socketPath,
      method,
      path: `${this.#version}${path}?${search}`,
      headers,
      agent: false,
    };
    return request(signal ? { ...options, signal } : options)
      .on("error", ignore)
      .end(bytes);
  }
}

async function refusalIn(response: IncomingMessage | undefined): Promise<EngineError> {
  const body = response ? await text(response) : "";
  const isJson = response?.headers["content-type"]?.startsWith("application/json");
  const { message = body }: { message?: string } = isJson ? JSON.parse(body) : {};
  return new EngineError(response?.statusCode ?? 0, message.trim());
}

/** For `catch`: what is gone already needs no removing. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof EngineError && error.status === 404) return undefined;
  throw error;
}

/** Without a terminal, the engine sends output in frames: the stream's number, three zeros, and four bytes of length. */
export async function* framesIn(
  source: Readable,
): AsyncGenerator<{ readonly isError: boolean; readonly bytes: Buffer }> {
  const cutter = new FrameCutter(8, (head) => head.readUInt32BE(4));
  for await (const chunk of source) {
    for (const { head, body } of cutter.cut(chunk)) yield { isError: head[0] === 2, bytes: body };
  }
}

/** Both outputs end when the source does, however it does. */
export function splitOutput(source: Readable): { readonly stdout: Readable; readonly stderr: Readable } {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const gone = new AbortController();
  source.once("close", () => source.readableEnded || gone.abort());
  const pump = async (): Promise<void> => {
    for await (const { isError, bytes } of framesIn(source)) {
      const output = isError ? stderr : stdout;
      if (!output.write(bytes)) await once(output, "drain", { signal: gone.signal });
    }
  };
  void pump()
    .catch(ignore)
    .then(() => [stdout.end(), stderr.end()]);
  return { stdout, stderr };
}
