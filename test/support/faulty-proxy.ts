import { once } from "node:events";
import { connect, createSecureServer } from "node:http2";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * Stands between a client and a served cluster, for the length of the test. `intercept` gets each request, and
 * calls `pass`, `refuse`, `swallow` or nothing.
 */
export async function faultyProxy(server, credentials, intercept) {
  const upstream = connect(server.url, { ca: credentials.authority }).on("error", () => {});
  const sessions = new Set();
  const proxy = createSecureServer({ key: credentials.key, cert: credentials.certificate });
  proxy.on("session", (session) => sessions.add(session.on("error", () => {})));
  proxy.on("stream", async (stream, headers) => {
    stream.on("error", () => {});
    const body = stream.endAfterHeaders
      ? undefined
      : await buffer(stream.iterator({ destroyOnReturn: false })).catch(() => undefined);
    const forward = (more = {}) => {
      const sent = { ...headers, ...more, authorization: `Bearer ${credentials.token}` };
      const request = upstream.request(sent, { endStream: !body }).on("error", () => {});
      return body ? request.end(body) : request;
    };
    intercept({
      method: headers[":method"],
      path: headers[":path"],
      token: headers.authorization?.replace("Bearer ", ""),
      body,
      stream,
      pass(more) {
        if (upstream.destroyed) return;
        const request = forward(more).on("response", (reply) => {
          if (stream.destroyed) return;
          stream.respond(reply);
          request.pipe(stream);
        });
        if (!body) stream.on("close", () => request.close());
      },
      /** The request lands, but its answer is lost. */
      swallow: () => forward().resume(),
      refuse(code, more = {}) {
        if (stream.destroyed) return;
        stream.respond({ ":status": code, "content-type": "application/json", ...more });
        stream.end(JSON.stringify({ kind: "Status", code, message: `injected ${code}` }));
      },
    });
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const dropConnections = () => {
    for (const session of sessions) session.destroy();
  };
  onTestFinished(() => {
    dropConnections();
    proxy.close();
    upstream.destroy();
  });
  return { url: `https://127.0.0.1:${proxy.address().port}`, dropConnections };
}
