// The API's rates over HTTP/2, on pods that no scheduler takes: npx tsx bench/http.ts [--pods N]
// It measures Berth with and without --data. With --kubeconfig FILE [--pid API_SERVER_PID] it measures that cluster
// instead, in a namespace that it makes and deletes.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { Namespace } from "../src/api/generated/types.ts";
import { openConnection } from "../src/host/remote/connection.ts";
import { credentialsOf } from "../src/host/remote/credentials.ts";
import { findTarget } from "../src/host/remote/kubeconfig.ts";
import { report, timed } from "./support/measure.ts";
import { clientFor, inParallel, usageOf, withBerth } from "./support/served.ts";
import { benchDeployment } from "./support/workload.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { kubeconfig: text, pid: text, pods: { ...text, default: "10000" } } });
const PODS = Number(values.pods);
/** Requests in flight. On a single connection, client and server would take turns instead of working side by side. */
const [WIDTH, CONNECTIONS] = [64, 8];
const [LISTS, PAGE] = [Math.ceil(PODS / 50), 500];
const [WATCHERS, WATCHED_WRITES] = [200, Math.ceil(PODS / 10)];
const NEWLINE = 0x0a;
const MERGE_PATCH = "application/merge-patch+json";

async function measure(label: string, kubeconfig: string, pid: number | undefined): Promise<void> {
  const client = await clientFor(kubeconfig);
  const body = { metadata: { generateName: "bench-" } };
  const { metadata } = await client.request<Namespace>("POST", "/api/v1/namespaces", { body });
  const namespace = `/api/v1/namespaces/${metadata.name}`;
  const pods = `${namespace}/pods`;
  const rate = async (name: string, count: number, work: () => Promise<unknown>): Promise<void> => {
    const before = pid && usageOf(pid).cpuSeconds;
    const seconds = await timed(work);
    const cpu = pid && { "server CPU µs each": ((usageOf(pid).cpuSeconds - (before ?? 0)) * 1e6) / count };
    report(`${label}: ${name}`, { "a second": count / seconds, ...cpu });
  };
  const each = (name: string, count: number, request: (at: number) => Promise<unknown>): Promise<void> =>
    rate(name, count, () => inParallel(count, WIDTH, request));
  const target = await findTarget({ kubeconfig });
  const credentials = await credentialsOf(target);
  const connections = await Promise.all(Array.from({ length: CONNECTIONS }, () => openConnection(target, credentials)));
  // Replies are not parsed, or the client would be what is measured.
  const send = async (at: number, method: string, path: string, type?: string, json?: object): Promise<void> => {
    const headers = { ...credentials.headers, ...(type && { "content-type": type }) };
    const reply = await connections[at % CONNECTIONS]?.send({ method, path, headers, body: JSON.stringify(json) })
      .reply;
    if (!reply || reply.status >= 300) throw new Error(`${method} ${path}: ${reply?.status}`);
    await new Promise((ended) => reply.body.on("end", ended).resume());
  };
  const relabel = (at: number, value: string): Promise<void> =>
    send(at, "PATCH", `${pods}/pod-${at}`, MERGE_PATCH, { metadata: { labels: { value } } });

  try {
    while (!(await client.get(`${namespace}/serviceaccounts/default`).catch(() => false))) await sleep(20);
    const { template } = benchDeployment("web", 1, { schedulerName: "nobody" }).spec;
    const podAt = (at: number) => ({ metadata: { ...template.metadata, name: `pod-${at}` }, spec: template.spec });
    await each("create", PODS, (at) => send(at, "POST", pods, "application/json", podAt(at)));
    await each("get", 5 * PODS, (at) => send(at, "GET", `${pods}/pod-${at % PODS}`));
    await each(`list ${PAGE}`, LISTS, (at) => send(at, "GET", `${pods}?limit=${PAGE}`));
    await each("patch", PODS, (at) => relabel(at, "patched"));

    const clients = await Promise.all(Array.from({ length: WATCHERS }, () => clientFor(kubeconfig)));
    const { resourceVersion } = (await client.get<Namespace>(`${pods}?limit=1`)).metadata;
    const path = `${pods}?watch=true&resourceVersion=${resourceVersion}`;
    const streams = await Promise.all(clients.map((watcher) => watcher.stream(path)));
    const heard = streams.map((stream) => {
      let left = WATCHED_WRITES;
      stream.on("data", (chunk: Buffer) => {
        for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) left--;
        if (left === 0) stream.emit("complete");
      });
      stream.on("end", () => stream.emit("error", new Error("the server ended a watch")));
      return once(stream, "complete");
    });
    const writeAll = (): Promise<void> => inParallel(WATCHED_WRITES, WIDTH, (at) => relabel(at, "watched"));
    await rate(`events to ${WATCHERS} watchers`, WATCHERS * WATCHED_WRITES, () => Promise.all([writeAll(), ...heard]));
    for (const stream of streams) stream.removeAllListeners("end").on("error", () => {});
    for (const watcher of clients) watcher.close();
  } finally {
    await client.request("DELETE", namespace);
    client.close();
    for (const connection of connections) connection.destroy();
  }
}

if (values.kubeconfig) await measure("cluster", values.kubeconfig, values.pid ? Number(values.pid) : undefined);
else {
  await withBerth([], (kubeconfig, pid) => measure("in memory", kubeconfig, pid));
  await withBerth(["--data", "data"], (kubeconfig, pid) => measure("--data", kubeconfig, pid));
}
