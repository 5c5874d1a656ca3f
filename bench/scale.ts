// `berth up` at Kubernetes' own ceiling, through HTTP: npx tsx bench/scale.ts [converge|soak] [--nodes N] [--rounds N]
// converge: N nodes and 30 pods for each, beside a tenth of that, while another client times single GETs.
// soak: the same pods are rolled over again and again under watchers; memory must level off.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { Deployment } from "../src/api/generated/types.ts";
import { MINUTE } from "../src/base/clock.ts";
import type { Client } from "../src/host/remote/client.ts";
import { percentile, report, timed } from "./support/measure.ts";
import { clientFor, inParallel, usageOf, withBerth } from "./support/served.ts";
import { benchDeployments, benchNodes } from "./support/workload.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { nodes: { type: "string", default: "5000" }, rounds: { type: "string", default: "200" } },
});
const PODS_A_NODE = 30;
const WIDTH = 16;
const PROBE_EVERY_MS = 10;
const SOAK = { nodes: 200, pods: 2000, watchers: 3, reports: 10 };
const DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments";

const createAll = (client: Client, path: string, objects: readonly unknown[]): Promise<void> =>
  inParallel(objects.length, WIDTH, (at) => client.request("POST", path, { body: objects[at] }));

/** Gives the way to wait until this many Deployments have all their replicas ready, in this generation. */
async function followRollouts(client: Client): Promise<(count: number, generation: number) => Promise<void>> {
  const rolledOut = new Map<number | undefined, Set<string>>();
  const events = createInterface({ input: await client.stream(`${DEPLOYMENTS}?watch=true`) }).on("error", () => {});
  events.on("line", (line) => {
    const { type, object }: { type: string; object: Deployment } = JSON.parse(line);
    if (type === "ERROR") throw new Error(`the watch failed: ${line}`);
    const { observedGeneration, replicas, updatedReplicas, readyReplicas } = object.status;
    if ([replicas, updatedReplicas, readyReplicas].some((count) => count !== object.spec.replicas)) return;
    rolledOut.set(
      observedGeneration,
      (rolledOut.get(observedGeneration) ?? new Set<string>()).add(object.metadata.name),
    );
  });
  return async (count, generation) => {
    while (rolledOut.get(generation)?.size !== count) await sleep(PROBE_EVERY_MS);
  };
}

async function converge(nodes: number, kubeconfig: string, pid: number): Promise<void> {
  const [client, prober] = [await clientFor(kubeconfig), await clientFor(kubeconfig)];
  const pods = nodes * PODS_A_NODE;
  const deployments = benchDeployments(pods);
  const probe = (): Promise<number> => timed(() => prober.get("/api/v1/nodes/general-1"));
  const idle = usageOf(pid);
  await createAll(client, "/api/v1/nodes", benchNodes(nodes));
  await probe();
  const rolledOut = await followRollouts(client);
  // Probes leave on a schedule, so that a stall counts for as many as it held up.
  const probes: Promise<number>[] = [];
  const probing = setInterval(() => probes.push(probe()), PROBE_EVERY_MS);
  const before = usageOf(pid);
  const seconds = await timed(async () => {
    await createAll(client, DEPLOYMENTS, deployments);
    await rolledOut(deployments.length, 1);
  });
  clearInterval(probing);
  const [waits, { cpuSeconds, peakMegabytes }] = [await Promise.all(probes), usageOf(pid)];
  report(`${nodes} nodes, ${pods} pods`, {
    seconds,
    "CPU µs a pod": ((cpuSeconds - before.cpuSeconds) * 1e6) / pods,
    "peak MB": peakMegabytes,
    "KB a pod": ((peakMegabytes - idle.megabytes) * 1024) / pods,
    "GET p50 ms": percentile(waits, 0.5) * 1000,
    "p99 ms": percentile(waits, 0.99) * 1000,
  });
  for (const each of [client, prober]) each.close();
}

async function soak(kubeconfig: string, pid: number): Promise<void> {
  const client = await clientFor(kubeconfig);
  const deployments = benchDeployments(SOAK.pods);
  const rounds = Number(values.rounds);
  await createAll(client, "/api/v1/nodes", benchNodes(SOAK.nodes));
  const rolledOut = await followRollouts(client);
  for (let at = 0; at < SOAK.watchers; at++) {
    const stream = await client.stream(`/api/v1/pods?watch=true&labelSelector=app%3Dapp-${at}`);
    stream.on("error", () => {}).resume();
  }
  await createAll(client, DEPLOYMENTS, deployments);
  for (let round = 1; round <= rounds; round++) {
    const body = { spec: { template: { metadata: { annotations: { round: `${round}` } } } } };
    const patch = { body, contentType: "application/merge-patch+json" };
    await inParallel(deployments.length, WIDTH, (at) => client.request("PATCH", `${DEPLOYMENTS}/app-${at}`, patch));
    await rolledOut(deployments.length, round + 1);
    await client.request("POST", `/berth/v1/jump?milliseconds=${MINUTE}`);
    if (round % Math.ceil(rounds / SOAK.reports) > 0) continue;
    report(`after ${round * SOAK.pods} pods were replaced`, { MB: usageOf(pid).megabytes });
  }
  client.close();
}

if (positionals[0] !== "soak") {
  for (const nodes of [Math.ceil(Number(values.nodes) / 10), Number(values.nodes)]) {
    await withBerth(["--nodes", "0"], (kubeconfig, pid) => converge(nodes, kubeconfig, pid));
  }
}
if (positionals[0] !== "converge") await withBerth(["--nodes", "0"], soak);
