import type { IncomingMessage, ServerResponse } from "node:http";
import type { Http2ServerRequest, Http2ServerResponse } from "node:http2";
import type { Duplex } from "node:stream";
import type { User } from "../../apiserver/request.ts";
import type { RequestInfo } from "../../apiserver/request-info.ts";
import type { ControlPlane } from "../../cluster/control-plane.ts";

/** One request on its way through the pipeline. */
export interface Exchange {
  readonly cluster: ControlPlane;
  readonly request: IncomingMessage | Http2ServerRequest;
  /** For a step that streams. Others return a Reply. */
  readonly response: ServerResponse | Http2ServerResponse;
  /** Present when the client asks for a WebSocket. */
  readonly upgrade: { readonly request: IncomingMessage; readonly socket: Duplex; readonly head: Buffer } | undefined;
  readonly info: RequestInfo;
  readonly query: URLSearchParams;
  /** Anonymous until the authenticating step sets it. */
  user: User;
  /** Adds a Warning header to the reply. */
  warn(text: string): void;
}

export interface Reply {
  /** By default, 200. */
  readonly code?: number | undefined;
  /** By default, JSON. */
  readonly type?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** Text, bytes, or pieces of text that are made only as fast as the client reads them. */
  readonly body: string | Uint8Array | Iterable<string>;
}

/** `"taken"` says that the step answers by itself, on the response or the upgraded socket. */
export type Outcome = Reply | "taken" | undefined;

/** Answers a request, refuses it by throwing an ApiError, or returns nothing to pass it on to the next step. */
export type Step = (exchange: Exchange) => Outcome | Promise<Outcome>;

export function json(value: unknown, code?: number): Reply {
  return { code, body: `${JSON.stringify(value)}\n` };
}
