// What a test pays for a cluster of its own.
import { Cluster, Pods } from "../src/library/index.ts";
import { percentile, report, timed } from "./support/measure.ts";
import { benchDeployment, benchDeployments, benchNodes } from "./support/workload.ts";

async function milliseconds(name: string, rounds: number, work: () => unknown): Promise<void> {
  const samples: number[] = [];
  while (samples.length < rounds) samples.push(1000 * (await timed(work)));
  report(name, { "first ms": samples[0] ?? 0, "median ms": percentile(samples, 0.5) });
}

await milliseconds("new Cluster()", 200, () => new Cluster());
await milliseconds("new Cluster() and 3 running pods", 200, () => new Cluster().apply(benchDeployment("web", 3)));
await milliseconds("new Cluster(), listen, close", 20, async () => {
  const cluster = new Cluster();
  await cluster.listen();
  await cluster.close();
});

const large = new Cluster({ nodes: 0 });
await milliseconds("apply 1,000 nodes and 20,000 pods", 1, () =>
  large.apply([benchNodes(1000), benchDeployments(20_000)]),
);
await milliseconds("fork that", 5, () => large.fork());
await milliseconds("list one app's pods in it", 20, () => large.list(Pods, { selector: "app=app-1" }));
await milliseconds("plan one more Deployment on it", 3, () => large.plan(benchDeployment("web", 3)));
