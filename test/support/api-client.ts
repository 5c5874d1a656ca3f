import { once } from "node:events";
import { connect } from "node:http2";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { serve } from "../../src/host/server/serve.ts";
import { testCluster } from "./cluster.ts";

export const MAPS = "/api/v1/namespaces/default/configmaps";

export const configMap = (name, labels = undefined, data = undefined) => ({ metadata: { name, labels }, data });

/** Raw requests over one HTTP/2 connection. A body that is no text or Buffer is sent as JSON. */
export function clientOf({ url, authority, token }) {
  const session = connect(url, { ca: authority }).on("error", () => {});
  onTestFinished(() => session.destroy());
  const open = (method, path, body = undefined, headers = {}) => {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const all = {
      ":method": method,
      ":path": path,
      authorization: `Bearer ${token}`,
      "content-type": type,
      ...headers,
    };
    const stream = session.request(all, { endStream: body === undefined });
    if (body !== undefined) stream.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    return stream;
  };
  const call = async (...request) => {
    const stream = open(...request);
    const closed = once(stream, "close").then(() => [{}]);
    const [[headers], content] = await Promise.all([Promise.race([once(stream, "response"), closed]), text(stream)]);
    const body = headers["content-type"]?.includes("json") ? JSON.parse(content) : content;
    return { code: headers[":status"], headers, body };
  };
  /** `next(n)` gives the next events, and fewer when the watch ends. */
  const watch = async (path, headers = {}) => {
    const stream = open("GET", `${path}${path.includes("?") ? "&" : "?"}watch=true`, undefined, headers);
    const lines = createInterface({ input: stream.on("error", () => {}) })[Symbol.asyncIterator]();
    await once(stream, "response");
    const next = async (count = Number.POSITIVE_INFINITY) => {
      const events = [];
      while (events.length < count) {
        const { value, done } = await lines.next();
        if (done) break;
        events.push(JSON.parse(value));
      }
      return events;
    };
    return { next, close: () => stream.close() };
  };
  return {
    session,
    open,
    call,
    watch,
    get: async (path, headers) => (await call("GET", path, undefined, headers)).body,
  };
}

/** A cluster in this process, served for the length of the test, with a client. */
export async function served(options = {}, cluster = testCluster()) {
  const server = await serve(cluster, options);
  onTestFinished(() => server.close());
  return { cluster, server, ...clientOf(server) };
}
