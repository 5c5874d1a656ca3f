// The service proxy beside a direct connection, and what 2,000 Services cost. Run it after a build:
//   npx tsx bench/proxy.ts
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { Agent, get, type IncomingMessage } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { percentile, report, timed } from "./support/measure.ts";
import { clientFor, withBerth } from "./support/served.ts";
import { benchDeployment } from "./support/workload.ts";

const SECONDS = 3;
const CLIENTS = 16;
const SAMPLES = 2000;
const SERVICES = 2000;
const [SIMULATED_PORT, RELAYED_PORT] = [31_901, 31_902];

const BACKEND = `require("http").createServer((_, reply) => reply.end("x".repeat(256)))
  .listen(0, "127.0.0.1", function () { console.log(this.address().port); })`;

const service = (name: string, spec: object): object => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name },
  spec,
});
const nodePort = (name: string, app: string | undefined, port?: number): object =>
  service(name, { type: "NodePort", selector: app && { app }, ports: [{ port: 80, nodePort: port }] });

/** The API refuses a loopback endpoint. A slice that is loaded as dumped state is not checked. */
const loopbackSlice = (port: number): object => ({
  apiVersion: "discovery.k8s.io/v1",
  kind: "EndpointSlice",
  metadata: {
    name: "relayed",
    namespace: "default",
    uid: "1",
    resourceVersion: "1",
    creationTimestamp: "2026-01-01T00:00:00Z",
    labels: { "kubernetes.io/service-name": "relayed" },
  },
  addressType: "IPv4",
  endpoints: [{ addresses: ["127.0.0.1"] }],
  ports: [{ name: "", port }],
});

/** Tells `use` how many seconds the start took. */
async function withObjects(items: readonly object[], use: (kubeconfig: string, seconds: number) => Promise<void>) {
  const folder = mkdtempSync(join(tmpdir(), "berth-bench-"));
  writeFileSync(join(folder, "objects.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const start = performance.now();
  try {
    await withBerth(["-f", folder], (kubeconfig) => use(kubeconfig, (performance.now() - start) / 1000));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function bodyOf(request: ReturnType<typeof get>): Promise<string> {
  const [response]: IncomingMessage[] = await once(request, "response");
  if (response?.statusCode !== 200) throw new Error(`the reply was ${response?.statusCode}`);
  return text(response);
}

async function medianMs(ask: () => Promise<unknown>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < SAMPLES) samples.push(1000 * (await timed(ask)));
  return percentile(samples, 0.5);
}

async function perSecond(ask: () => Promise<unknown>): Promise<number> {
  const end = performance.now() + SECONDS * 1000;
  let count = 0;
  const client = async (): Promise<void> => {
    for (; performance.now() < end; count++) await ask();
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return count / SECONDS;
}

async function measurePort(name: string, port: number, directMs?: number): Promise<number> {
  const agent = new Agent({ keepAlive: true });
  const ask = (): Promise<string> => bodyOf(get({ host: "127.0.0.1", port, agent }));
  const requests = await perSecond(ask);
  const ms = await medianMs(ask);
  const connections = await perSecond(() => bodyOf(get({ host: "127.0.0.1", port, agent: false })));
  report(name, {
    "requests/s": requests,
    "connections/s": connections,
    "median ms": ms,
    ...(directMs && { "added ms": ms - directMs }),
  });
  agent.destroy();
  return ms;
}

async function measureApi(name: string, items: readonly object[]): Promise<void> {
  await withObjects(items, async (kubeconfig, seconds) => {
    const client = await clientFor(kubeconfig);
    const ms = await medianMs(() => client.get("/api/v1/namespaces/default/services/kubernetes"));
    report(name, { "start s": seconds, "median GET ms": ms });
    client.close();
  });
}

const backend = spawn(process.execPath, ["-e", BACKEND]);
try {
  const port = Number(`${(await once(backend.stdout, "data"))[0]}`);
  const items = [
    benchDeployment("web", 3),
    nodePort("web", "web", SIMULATED_PORT),
    nodePort("relayed", undefined, RELAYED_PORT),
    loopbackSlice(port),
  ];
  await withObjects(items, async () => {
    const directMs = await measurePort("direct to a server", port);
    await measurePort("through a node port to that server", RELAYED_PORT, directMs);
    await measurePort("through a node port to simulated pods", SIMULATED_PORT);
  });
} finally {
  backend.kill();
}

const many = (make: (name: string) => object): object[] =>
  Array.from({ length: SERVICES }, (_, at) => make(`item-${at}`));
const web = benchDeployment("web", 3);
await measureApi("no Services", [web]);
await measureApi("2,000 ConfigMaps, to compare", [
  web,
  ...many((name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } })),
]);
await measureApi("2,000 NodePort Services with endpoints", [web, ...many((name) => nodePort(name, "web"))]);
