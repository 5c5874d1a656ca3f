import { once } from "node:events";
import { connect, createServer } from "node:net";
import { CoreV1Api, KubeConfig, makeInformer } from "@kubernetes/client-node";
import { expect, onTestFinished, test } from "vitest";
import { configMap, MAPS, served } from "./support/api-client.ts";
import { eventually } from "./support/berth.ts";

/** Passes connections on to a port of this machine, and can cut them. */
async function relayTo(port) {
  const sockets = new Set();
  const relay = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => relay.close() && cut());
  return { port: relay.address().port, cut };
}

test("an informer of @kubernetes/client-node sees every change exactly once across dropped watches", async () => {
  const { server, call } = await served();
  const relay = await relayTo(server.port);
  const config = new KubeConfig();
  config.loadFromString(server.kubeconfig.replace(`:${server.port}`, `:${relay.port}`));
  const [made, seen] = [[], []];
  let [lists, drops] = [0, 0];
  const list = () => {
    lists++;
    return config.makeApiClient(CoreV1Api).listNamespacedConfigMap({ namespace: "default", labelSelector: "watched" });
  };
  const informer = makeInformer(config, MAPS, list, "watched");
  for (const verb of ["add", "update", "delete"])
    informer.on(verb, ({ metadata, data }) => seen.push(`${verb} ${metadata.name} ${data.step}`));
  informer.on("error", () => drops++);
  onTestFinished(() => informer.stop());

  const lifeOf = async (name) => {
    await call("POST", MAPS, configMap(name, { watched: "" }, { step: "1" }));
    await call("PATCH", `${MAPS}/${name}`, { data: { step: "2" } });
    await call("DELETE", `${MAPS}/${name}`);
    made.push(`add ${name} 1`, `update ${name} 2`, `delete ${name} 2`);
  };
  for (let round = 0; round < 5; round++) {
    await informer.start();
    await lifeOf(`watched-${round}`);
    await eventually(() => expect(seen).toEqual(made));
    const [before, underWay] = [drops, lifeOf(`cut-${round}`)];
    relay.cut();
    await underWay;
    await eventually(() => expect(drops).toBeGreaterThan(before));
    await lifeOf(`missed-${round}`);
  }
  await informer.start();
  await lifeOf("last");
  await eventually(() => expect(seen).toEqual(made));
  expect(lists).toBe(1);
});
