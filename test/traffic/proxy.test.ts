import { randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { eventually, folderWith, lacks } from "../support/berth.ts";
import { deployment, pod, service } from "../support/cluster.ts";
import { fetchText, start } from "./support.ts";

const testIfAble = test.skipIf(lacks("kubectl"));
const NODE_PORT = { type: "NodePort" };
const answerer = async (port) => /^pod: +(\S+)/m.exec(await fetchText(port))[1];

async function sendDatagram(port, bytes) {
  const socket = createSocket("udp4");
  onTestFinished(() => void socket.close());
  await new Promise((sent) => socket.send(bytes, port, "127.0.0.1", sent));
  return socket;
}

testIfAble("affinity, UDP, hand-written Endpoints and load balancers lead to pods", async () => {
  const { apply, read, nodePortOf, tryKubectl } = await start();
  const selector = { app: "web" };
  await apply(
    deployment("web", 3),
    pod("lone"),
    service("sticky", { ...NODE_PORT, selector, sessionAffinity: "ClientIP" }),
    service("datagrams", { ...NODE_PORT, selector, ports: [{ port: 53, protocol: "UDP" }] }),
    service("manual", { ...NODE_PORT, selector: undefined }),
    service("balanced", { type: "LoadBalancer", selector }),
  );
  const sticky = await nodePortOf("sticky");
  expect(new Set(await Promise.all([1, 2, 3, 4].map(() => answerer(sticky)))).size).toBe(1);

  const [reply] = await once(await sendDatagram(await nodePortOf("datagrams"), "hello"), "message");
  expect(`${reply}`).toMatch(/simulated[\s\S]*pod: +web-[\s\S]*port: +53/);

  const subsets = [{ addresses: [{ ip: (await read("pod/lone")).status.podIP }], ports: [{ port: 81 }] }];
  await apply({ apiVersion: "v1", kind: "Endpoints", metadata: { name: "manual" }, subsets });
  expect(await answerer(await nodePortOf("manual"))).toBe("lone");

  const [{ ip, ports }] = (await read("service/balanced")).status.loadBalancer.ingress;
  expect([ip, await answerer(ports[0].port)]).toEqual(["127.0.0.1", expect.stringMatching(/^web-/)]);

  expect((await tryKubectl(["exec", "lone", "--", "ls"])).stderr).toContain("berth up --runtime podman");
});

testIfAble("a busy port gives an event and is taken once it is free; rubbish harms nothing", async () => {
  const { apply, kubectl } = await start();
  const nodePort = 31_873;
  const squatter = createServer().listen(nodePort, "127.0.0.1");
  onTestFinished(() => void squatter.close());
  await apply(pod("web"), service("web", { ...NODE_PORT, ports: [{ port: 80, nodePort }] }));
  expect(await kubectl(["describe", "service", "web"])).toMatch(/Warning +PortUnavailable .*31873\/TCP is in use/);
  squatter.close();
  await eventually(() => answerer(nodePort));
  await once(connect(nodePort, "127.0.0.1").end("\0\0rubbish\r\n\r\n").resume(), "close");
  expect(await answerer(nodePort)).toBe("web");
});

testIfAble("an endpoint outside the cluster is dialled only for a client, who may stop writing first", async () => {
  let dialled = 0;
  const echo = createServer({ allowHalfOpen: true }, (socket) => ++dialled && socket.pipe(socket));
  onTestFinished(() => void echo.close());
  await once(echo.listen(0, "127.0.0.1"), "listening");
  // The API refuses a loopback endpoint, so the slice comes as dumped state.
  const slice = {
    apiVersion: "discovery.k8s.io/v1",
    kind: "EndpointSlice",
    metadata: { name: "echo", uid: "1", labels: { "kubernetes.io/service-name": "echo" } },
    addressType: "IPv4",
    endpoints: [{ addresses: ["127.0.0.1"] }],
    ports: [{ port: echo.address().port }],
  };
  const { apply, nodePortOf } = await start(["-f", folderWith({ "slice.json": JSON.stringify(slice) })]);
  await apply(service("echo", { ...NODE_PORT, selector: undefined }));
  const port = await nodePortOf("echo");
  expect(dialled).toBe(0);
  const sent = randomBytes(2 ** 22);
  expect((await buffer(connect(port, "127.0.0.1").end(sent))).equals(sent)).toBe(true);
});

testIfAble("DNS knows Services, the pods of headless ones, named ports and aliases", async () => {
  const { apply, read, output } = await start();
  const ports = [{ name: "http", port: 80, targetPort: 8080 }];
  const member = (name) => pod(name, { hostname: name, subdomain: "peers" }, { labels: { app: "web" } });
  await apply(
    ...["a", "b"].map(member),
    service("web", { ports }),
    service("peers", { selector: { app: "web" }, clusterIP: "None", ports }),
    service("alias", { type: "ExternalName", externalName: "db.example.org", selector: undefined }),
  );
  const port = Number(/DNS is on 127\.0\.0\.1:(\d+)/.exec(output())[1]);
  await sendDatagram(port, "rubbish");
  const resolver = new Resolver();
  resolver.setServers([`127.0.0.1:${port}`]);
  const full = (name) => `${name}.default.svc.cluster.local`;
  const addresses = (await read("pods")).items.map(({ status }) => status.podIP);
  expect(await resolver.resolve4(full("WEB"))).toEqual([(await read("service/web")).spec.clusterIP]);
  expect((await resolver.resolve4(full("peers"))).sort()).toEqual(addresses.toSorted());
  expect(await resolver.resolve4(full("b.peers"))).toEqual([addresses[1]]);
  expect(await resolver.resolveSrv(full("_http._tcp.web"))).toMatchObject([{ name: full("web"), port: 80 }]);
  expect(await resolver.resolveSrv(full("_http._tcp.peers"))).toMatchObject(
    ["a", "b"].map((host) => ({ name: full(`${host}.peers`), port: 8080 })),
  );
  expect(await resolver.resolveCname(full("alias"))).toEqual(["db.example.org"]);
  await expect(resolver.resolve4(full("absent"))).rejects.toMatchObject({ code: "ENOTFOUND" });
  await expect(resolver.resolve4("example.org")).rejects.toMatchObject({ code: "EREFUSED" });

  // So many addresses do not fit a datagram, and the client has to ask again over TCP.
  await apply(deployment("many", 200), service("many", { clusterIP: "None" }));
  await eventually(async () => expect(await resolver.resolve4(full("many"))).toHaveLength(200));
});
