// What it costs to keep endpoints up, at two sizes ten times apart: npx tsx bench/endpoints.ts
import { Deployments, Nodes, Pods, Services } from "../src/api/generated/resources.ts";
import { withMetadata } from "../src/api/object.ts";
import { ControlPlane } from "../src/cluster/control-plane.ts";
import { nodesOfPool } from "../src/cluster/node-pool.ts";
import { report } from "./support/measure.ts";
import { benchDeployment } from "./support/workload.ts";

const CHANGES = 1000;

function cpuMicros(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

function measure(services: number, replicas: number): void {
  const cluster = new ControlPlane({ now: 0 });
  const { api, store } = cluster;
  const pods = services * replicas;
  const apps = Array.from({ length: services }, (_, at) => `app-${at}`);
  for (const node of nodesOfPool({ name: "node", count: Math.ceil(pods / 50) })) api.create(Nodes, node);
  for (const app of apps) api.create(Deployments, benchDeployment(app, replicas));
  cluster.settle();
  const listing = cpuMicros(() => {
    for (const app of apps)
      api.create(Services, { metadata: { name: app }, spec: { selector: { app }, ports: [{ port: 80 }] } });
    cluster.settle();
  });
  const annotations = { "simulate.berth/ready-after": "never" };
  const changing = cpuMicros(() => {
    for (const pod of store.list(Pods).slice(0, CHANGES)) {
      api.write(Pods, withMetadata(pod, { annotations }));
      cluster.settle();
    }
  });
  report(`${services} Services of ${replicas} pods`, {
    "µs a pod listed": listing / pods,
    "µs a pod turning unready": changing / CHANGES,
  });
}

for (const [services, replicas] of [
  [1, 1000],
  [1, 10_000],
  [500, 5],
  [5000, 5],
] as const)
  measure(services, replicas);
