// What clients see, where it is not simply what is stored. Each value is a real API server's.
import { expect, test } from "vitest";
import { MAPS, served } from "../../test/support/api-client.ts";
import { deployment, get, pod, put, testCluster } from "../../test/support/cluster.ts";
import { Pods } from "../api/generated/resources.ts";

const CORE = "/api/v1/namespaces/default";
const APPS = "/apis/apps/v1/namespaces/default";
const MERGE = { "content-type": "application/merge-patch+json" };

test("unset times and lists are sent as null, alone and in lists, and are not stored", async () => {
  const { cluster, call } = await served();
  put(cluster, pod("web"), {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: "idle" },
    spec: { selector: { app: "none" }, ports: [{ port: 80 }] },
  });
  const read = async (path) => (await call("GET", path)).body;
  const web = await read(`${CORE}/pods/web`);
  expect(web.status.conditions.map(({ lastProbeTime }) => lastProbeTime)).toEqual(Array(5).fill(null));
  expect(web.status.containerStatuses[0].imageID).toBe("");
  expect((await read(`${CORE}/pods`)).items[0].status).toEqual(web.status);
  expect((await read(`${CORE}/events?fieldSelector=reason=Scheduled`)).items).toMatchObject([
    { firstTimestamp: null, lastTimestamp: null },
  ]);
  expect((await read("/apis/discovery.k8s.io/v1/namespaces/default/endpointslices")).items).toMatchObject([
    { endpoints: null, ports: null },
  ]);
  const [registered] = (await read("/apis/events.k8s.io/v1/events?fieldSelector=reason=RegisteredNode")).items;
  expect(registered).toMatchObject({ eventTime: null });
  expect(registered).not.toHaveProperty("reportingInstance");

  await call("PUT", `${CORE}/pods/web/status`, web);
  expect(JSON.stringify(get(cluster, Pods, "web"))).not.toContain("null");
});

test("a preemptor keeps its nomination once it is bound", () => {
  const cluster = testCluster({ nodes: 1 });
  const containers = [{ name: "app", image: "app:1", resources: { requests: { cpu: "8" } } }];
  put(cluster, pod("low", { containers }));
  put(cluster, pod("high", { containers, priorityClassName: "system-node-critical" }));
  expect(get(cluster, Pods, "high").status).toMatchObject({ phase: "Running", nominatedNodeName: "node-1" });
});

test("an empty list clears managedFields, and a scale's entry has no time and goes at 0", async () => {
  const { call } = await served();
  await call("POST", MAPS, { metadata: { name: "settings" }, data: { color: "red" } });
  const cleared = await call("PATCH", `${MAPS}/settings`, { metadata: { managedFields: [] } }, MERGE);
  expect(cleared.body.metadata).not.toHaveProperty("managedFields");

  await call("POST", `${APPS}/deployments`, deployment("web", 1));
  await call("PATCH", `${APPS}/deployments/web/scale`, { spec: { replicas: 2 } }, MERGE);
  const [first] = (await call("GET", `${APPS}/deployments/web`)).body.metadata.managedFields;
  expect([first.subresource, first.time]).toEqual(["scale", undefined]);
  await call("PATCH", `${APPS}/deployments/web/scale`, { spec: { replicas: 0 } }, MERGE);
  expect(JSON.stringify((await call("GET", `${APPS}/deployments/web`)).body.metadata)).not.toContain("f:replicas");
});

test("status.replicas selects ReplicationControllers, but not ReplicaSets", async () => {
  const { call } = await served();
  const codeOf = async (path) => (await call("GET", `${path}?fieldSelector=status.replicas=1`)).code;
  expect([await codeOf(`${CORE}/replicationcontrollers`), await codeOf(`${APPS}/replicasets`)]).toEqual([200, 400]);
});
