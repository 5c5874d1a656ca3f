// What the API costs for one object, without controllers: npx tsx bench/api.ts
import { decode } from "../src/api/decode.ts";
import { Deployments, Pods, ServiceAccounts, Services } from "../src/api/generated/resources.ts";
import { controlledBy } from "../src/api/object.ts";
import { ControlPlane } from "../src/cluster/control-plane.ts";
import { report } from "./support/measure.ts";
import { benchDeployment, benchDeployments } from "./support/workload.ts";

const COUNT = 50_000;

function measure(
  name: string,

  prepare: (cluster: ControlPlane) => (at: number) => unknown,
  count = COUNT,
): void {
  const cluster = new ControlPlane({ now: 0, controllers: [] });
  cluster.api.create(ServiceAccounts, { metadata: { name: "default" } });
  const work = prepare(cluster);
  const before = process.cpuUsage();
  for (let at = 0; at < count; at++) work(at);
  const { user, system } = process.cpuUsage(before);
  report(name, { "CPU µs each": (user + system) / count });
}

function replicas({ api }: ControlPlane): () => unknown {
  const owner = api.create(Deployments, benchDeployment("web", 1));
  const { metadata, spec } = owner.spec.template;
  const ownerReferences = [controlledBy(owner)];
  return () => api.create(Pods, { metadata: { generateName: "web-", labels: metadata.labels, ownerReferences }, spec });
}

const deployments = benchDeployments(COUNT, { mostReplicas: 1 });
const podJson = (at: number) => {
  const { metadata, spec } = deployments[at]?.spec.template ?? { spec: { containers: [] } };
  return { metadata: { ...metadata, name: `pod-${at}` }, spec };
};

measure("create a replica", replicas);
measure("decode a pod", () => (at) => decode(Pods.schema, podJson(at)));
measure(
  "create a unique pod",
  ({ api }) =>
    (at) =>
      api.create(Pods, podJson(at)),
);
measure(
  "create a Deployment",
  ({ api }) =>
    (at) =>
      deployments[at] && api.create(Deployments, deployments[at]),
);
for (const count of [6000, 60_000]) {
  const service = (at: number) => ({ metadata: { name: `s${at}` }, spec: { ports: [{ port: 80 }] } });
  measure(
    `create one of ${count} Services`,
    ({ api }) =>
      (at) =>
        api.create(Services, service(at)),
    count,
  );
}
