import { expect, test } from "vitest";
import { get, put, service, testCluster } from "../../../test/support/cluster.ts";
import { Services } from "../../api/generated/resources.ts";
import { ControlPlane } from "../../cluster/control-plane.ts";

const quiet = () => testCluster({ nodes: 0, controllers: [] });
const onNodePort = (name, nodePort) => service(name, { type: "NodePort", ports: [{ port: 80, nodePort }] });

function change(cluster, name, changes) {
  const old = get(cluster, Services, name);
  return cluster.api.update(Services, { ...old, spec: { ...old.spec, ...changes } }).spec;
}

test("a node port belongs to one Service, until that is deleted", () => {
  const cluster = quiet();
  put(cluster, onNodePort("first", 31_500));
  expect(() => put(cluster, onNodePort("second", 31_500))).toThrow(
    "Invalid value: 31500: provided port is already allocated",
  );
  expect(() => put(cluster, onNodePort("second", 8080))).toThrow("The range of valid ports is 30000-32767");
  cluster.api.delete(Services, { namespace: "default", name: "first" });
  expect(put(cluster, onNodePort("second", 31_500)).spec.ports[0].nodePort).toBe(31_500);
});

test("every node port is handed out once, the low ones last", () => {
  const { api } = new ControlPlane({ now: 0, controllers: [] });
  const ports = Array.from(
    { length: 2768 },
    (_, at) => api.create(Services, onNodePort(`s${at}`)).spec.ports[0].nodePort,
  );
  expect(new Set(ports).size).toBe(2768);
  expect(Math.min(...ports.slice(0, -86))).toBe(30_086);
  expect(() => api.create(Services, onNodePort("more"))).toThrow("range is full");
});

test("the TCP and UDP ports of one number share a node port", () => {
  const ports = ["TCP", "UDP"].map((protocol) => ({ name: protocol.toLowerCase(), port: 53, protocol }));
  const [tcp, udp] = put(quiet(), service("dns", { type: "NodePort", ports })).spec.ports;
  expect(tcp.nodePort).toBeGreaterThan(30_000);
  expect(udp.nodePort).toBe(tcp.nodePort);
});

test("an address that is asked for must be in the range, and free", () => {
  const cluster = quiet();
  put(cluster, service("dns", { clusterIP: "10.96.0.10" }));
  expect(() => put(cluster, service("other", { clusterIP: "10.96.0.10" }))).toThrow("provided IP is already allocated");
  expect(() => put(cluster, service("other", { clusterIP: "192.0.2.7" }))).toThrow("does not match the current range");
});

test("what a trial allocated is free again after it", () => {
  const cluster = quiet();
  cluster.trial(() => put(cluster, onNodePort("tried", 31_500)));
  expect(put(cluster, onNodePort("real", 31_500)).spec.ports[0].nodePort).toBe(31_500);
});

test("a manifest that is applied again keeps what was allocated", () => {
  const cluster = quiet();
  const first = put(cluster, service("web", { type: "LoadBalancer", externalTrafficPolicy: "Local" }));
  expect(put(cluster, service("web", { type: "LoadBalancer", externalTrafficPolicy: "Local" }))).toBe(first);
});

test("a change of type allocates what the new type needs, and drops what only the old one had", () => {
  const cluster = quiet();
  const { clusterIP } = put(cluster, service("web")).spec;
  const balanced = change(cluster, "web", { type: "LoadBalancer", externalTrafficPolicy: "Local" });
  expect(balanced).toMatchObject({
    clusterIP,
    healthCheckNodePort: expect.any(Number),
    ports: [{ nodePort: expect.any(Number) }],
  });
  expect(change(cluster, "web", { type: "ExternalName", externalName: "a.example" })).toEqual({
    type: "ExternalName",
    externalName: "a.example",
    selector: { app: "web" },
    sessionAffinity: "None",
    ports: [{ port: 80, protocol: "TCP", targetPort: 80 }],
  });
  expect(change(cluster, "web", { type: "ClusterIP" }).clusterIP).toMatch(/^10\.96\./);
  expect(() => change(cluster, "web", { clusterIP: "None" })).toThrow("may not change once set");
});
