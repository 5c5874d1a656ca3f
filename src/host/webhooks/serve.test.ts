import { once } from "node:events";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { configMap, MAPS, served } from "../../../test/support/api-client.ts";
import { eventually } from "../../../test/support/berth.ts";
import { deployment, pod, podsOf, put, service, testCluster } from "../../../test/support/cluster.ts";
import { makeCredentials } from "../server/credentials.ts";

const { authority, certificate, key } = makeCredentials();

/** A webhook on loopback. `respond` gives what it adds to an approval; without a result, it never answers. */
async function webhook(respond) {
  const requests = [];
  const server = createServer({ cert: certificate, key }, async (incoming, outgoing) => {
    const { request, ...type } = await json(incoming);
    requests.push(request);
    const response = await respond(request);
    if (response) outgoing.end(JSON.stringify({ ...type, response: { uid: request.uid, allowed: true, ...response } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, clientConfig: { url: `https://127.0.0.1:${server.address().port}/`, caBundle: btoa(authority) } };
}

const configuration = (type, resource, { clientConfig }, more = {}) => ({
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: `${type}WebhookConfiguration`,
  metadata: { name: "hook" },
  webhooks: [
    {
      name: "hook.example.com",
      clientConfig,
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
      rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["*"], resources: [resource] }],
      ...more,
    },
  ],
});

const patching = (...operations) => ({ patchType: "JSONPatch", patch: btoa(JSON.stringify(operations)) });
const sidecar = () => patching({ op: "add", path: "/spec/containers/-", value: { name: "proxy", image: "proxy:1" } });

test("a controller's pods get their sidecar, with its defaults and mounts, at one call each", async () => {
  const [{ cluster, call }, injector] = [await served(), await webhook(sidecar)];
  put(cluster, configuration("Mutating", "pods", injector));
  await call("POST", "/apis/apps/v1/namespaces/default/deployments", deployment("web", 5));
  await eventually(() =>
    expect(podsOf(cluster, "web").map(({ status }) => status.phase)).toEqual(Array(5).fill("Running")),
  );
  for (const { spec } of podsOf(cluster, "web")) {
    expect(spec.containers[1]).toMatchObject({
      name: "proxy",
      imagePullPolicy: "IfNotPresent",
      volumeMounts: [{ readOnly: true }],
    });
  }
  expect(injector.requests).toHaveLength(5);
});

test("what is stored is what the validating webhook saw, though it calls the API meanwhile", async () => {
  const { cluster, call } = await served();
  const mutator = await webhook(() => patching({ op: "add", path: "/data", value: { added: "yes" } }));
  const validator = await webhook(() =>
    call("POST", "/api/v1/namespaces/default/secrets", { metadata: { generateName: "s-" } }).then(() => ({})),
  );
  put(cluster, configuration("Mutating", "configmaps", mutator), configuration("Validating", "configmaps", validator));
  const replies = await Promise.all([1, 2, 3].map(() => call("POST", MAPS, { metadata: { generateName: "m-" } })));
  const essence = ({ metadata, data }) => `${metadata.name} ${metadata.uid} ${data.added}`;
  expect(replies.map(({ body }) => essence(body)).sort()).toEqual(
    validator.requests.map(({ object }) => essence(object)).sort(),
  );
});

test("a refusal reaches the client with its warnings, for a deletion too", async () => {
  const { cluster, call } = await served();
  const guard = await webhook(({ operation }) => ({
    allowed: operation !== "DELETE",
    status: { code: 403, message: "keep it" },
    warnings: ["seen"],
  }));
  put(cluster, configuration("Validating", "configmaps", guard));
  expect((await call("POST", MAPS, configMap("a"))).headers.warning).toBe('299 - "seen"');
  expect((await call("DELETE", `${MAPS}/a`)).body).toMatchObject({
    code: 403,
    message: 'admission webhook "hook.example.com" denied the request: keep it',
  });
});

test.each([
  ["does not answer", () => undefined, {}, "context deadline exceeded"],
  ["answers another request", () => ({ uid: "other" }), {}, "expected response.uid"],
  [
    "has a certificate of another authority",
    () => ({}),
    { caBundle: btoa(makeCredentials().authority) },
    "certificate",
  ],
])("a webhook that %s fails the write, unless failures are ignored", async (_, respond, client, message) => {
  const { cluster, call } = await served();
  const clientConfig = { ...(await webhook(respond)).clientConfig, ...client };
  const { metadata } = put(cluster, configuration("Validating", "configmaps", { clientConfig }, { timeoutSeconds: 1 }));
  expect((await call("POST", MAPS, configMap("a"))).body).toMatchObject({
    code: 500,
    message: expect.stringContaining(message),
  });
  put(cluster, {
    ...configuration("Validating", "configmaps", { clientConfig }, { timeoutSeconds: 1, failurePolicy: "Ignore" }),
    metadata,
  });
  expect((await call("POST", MAPS, configMap("a"))).code).toBe(201);
});

test("a webhook behind a Service fails until it has pods, and simulated pods are passed over with a warning", async () => {
  const { cluster, call } = await served();
  const clientConfig = { service: { namespace: "default", name: "hook", port: 80 } };
  put(cluster, service("hook"), configuration("Validating", "configmaps", { clientConfig }));
  expect((await call("POST", MAPS, configMap("a"))).body.message).toContain(
    'no endpoints available for service "hook"',
  );
  put(cluster, pod("hook"));
  expect((await call("POST", MAPS, configMap("a"))).headers.warning).toContain("are simulated");
});

test("no webhook is called offline, in a trial or in a fork", async () => {
  const [{ cluster }, offline, injector] = [await served(), testCluster(), await webhook(sidecar)];
  for (const each of [cluster, offline]) put(each, configuration("Mutating", "pods", injector));
  const pods = [put(offline, pod("a")), put(cluster.fork(), pod("a")), cluster.trial(() => put(cluster, pod("a")))];
  expect(pods.map(({ spec }) => spec.containers.length)).toEqual([1, 1, 1]);
  expect(injector.requests).toEqual([]);
});
