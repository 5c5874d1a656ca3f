import { readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../src/host/server/serve.ts";
import { BERTH, berth, folderWith, run } from "./support/berth.ts";
import { deployment, pod, put, requesting, service, testCluster } from "./support/cluster.ts";

const exec = { command: ["check", "hunter-probe"] };
const containers = (value) => [
  {
    name: "app",
    image: "app:1",
    command: ["run", "hunter-command"],
    args: ["--token=hunter-argument"],
    env: [
      { name: "PASSWORD", value },
      { name: "AGAIN", value },
    ],
    livenessProbe: { exec },
    readinessProbe: {
      httpGet: {
        port: 80,
        path: "/?key=hunter-path",
        httpHeaders: [{ name: "Authorization", value: "hunter-header" }],
      },
    },
  },
];
const web = (value, spec = {}) =>
  deployment("web", 2, {
    containers: containers(value),
    nodeSelector: { "kubernetes.io/hostname": "node-1" },
    ...spec,
  });

/** A cluster with a private value in every place that can hold one, and a record of the requests that reach it. */
async function liveCluster() {
  const cluster = testCluster({ now: Date.now() });
  const annotations = {
    "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(web("hunter-env")),
    "kubernetes.io/change-cause": "kubectl set env PASSWORD=hunter-cause",
  };
  put(
    cluster,
    { apiVersion: "v1", kind: "Secret", metadata: { name: "key" }, stringData: { key: "hunter-secret" } },
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data: { key: "hunter-config" } },
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } },
    { ...web("hunter-env"), metadata: { name: "web", annotations } },
    { ...deployment("db", 2, { containers: containers("hunter-db") }), kind: "StatefulSet" },
    service("web"),
    pod("large", requesting({ cpu: "9" })),
  );
  put(
    cluster,
    pod("lost", { containers: containers("hunter-pod"), nodeSelector: { zone: "x" } }, { namespace: "shop" }),
  );
  const requests = [];
  const server = await serve(cluster, {
    steps: [({ request }) => void requests.push(`${request.method} ${request.url}`)],
  });
  onTestFinished(() => server.close());
  const folder = folderWith({
    kubeconfig: server.kubeconfig,
    "change.json": JSON.stringify(web("hunter-new", { priorityClassName: "absent" })),
  });
  return { folder, requests, kubeconfig: join(folder, "kubeconfig") };
}

test("only GET is sent, no Secret is asked for, no private value gets out, and a snapshot gives the live answers", async () => {
  const { folder, requests, kubeconfig } = await liveCluster();
  const snapshot = join(folder, "snapshot.json");
  const saved = await berth(["snapshot", snapshot, "--kubeconfig", kubeconfig]);
  const text = readFileSync(snapshot, "utf8");
  expect([saved.status, statSync(snapshot).mode & 0o777]).toEqual([0, 0o600]);
  expect(text).not.toMatch(/hunter|last-applied/);
  const values = JSON.parse(text)
    .items.filter(({ kind }) => kind === "Deployment" || kind === "StatefulSet")
    .flatMap(({ spec }) => spec.template.spec.containers[0].env.map(({ value }) => value));
  expect([values.length, new Set(values).size]).toEqual([4, 2]);

  expect(await berth(["snapshot", kubeconfig, "-f", snapshot])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("is not a snapshot"),
  });

  const questions = [
    ["explain", "--fixes"],
    ["survive"],
    ["drain", "node-2"],
    ["capacity", "deploy/web"],
    ["plan", "-f", join(folder, "change.json")],
  ];
  for (const question of questions) {
    const [live, stored] = await Promise.all(
      [
        ["--kubeconfig", kubeconfig],
        ["-f", snapshot],
      ].map((source) => berth([...question, ...source, "-o", "json"])),
    );
    const answerOf = ({ stdout, status }) => ({ ...JSON.parse(stdout), notes: undefined, status });
    expect(answerOf(stored)).toEqual(answerOf(live));
    expect(live.stdout + live.stderr).not.toContain("hunter");
  }
  expect(requests.length).toBeGreaterThan(100);
  expect(requests.filter((request) => !request.startsWith("GET ") || /secrets|configmaps/.test(request))).toEqual([]);
});

test("a cluster is contacted only when it is meant", async () => {
  const { folder, requests, kubeconfig } = await liveCluster();
  const config = JSON.parse(readFileSync(kubeconfig, "utf8"));
  config.clusters[0].cluster.extensions = undefined;
  config.contexts[0].context.namespace = "shop";
  const foreign = { env: { KUBECONFIG: join(folder, "foreign") } };
  writeFileSync(foreign.env.KUBECONFIG, JSON.stringify(config));
  const own = { env: { KUBECONFIG: kubeconfig } };
  expect(await berth(["explain"], foreign)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("nothing to read"),
  });
  await berth(["explain", "-f", join(folder, "change.json")], own);
  expect(requests).toEqual([]);

  const namesIn = ({ stdout }) => JSON.parse(stdout).pods.map(({ name }) => name);
  symlinkSync(BERTH, join(folder, "kubectl-berth"));
  const asPlugin = (...flags) =>
    run(process.execPath, [join(folder, "kubectl-berth"), "explain", "-o", "json", ...flags], foreign);
  const answers = await Promise.all([
    berth(["explain", "-o", "json"], own),
    asPlugin(),
    asPlugin("-A"),
    asPlugin("-A", "-l", "app=large"),
  ]);
  expect(answers.map(namesIn)).toEqual([["large", "lost"], ["lost"], ["large", "lost"], ["large"]]);
});

test.each([
  [
    ["explain", "--pool", "5000,cpu=1"],
    1,
    /^✗ Deployment default\/web: a new pod fits none of 5,000 nodes +stdin:1\n +5,000 nodes +have 1 CPU in all/,
  ],
  [["survive", "--pool", "2"], 0, /^✓ Of 4 failures, none does harm/],
  [
    ["survive", "--pool", "2,zones=a"],
    1,
    /If zone a fails\n +Deployment default\/web loses all 2 pods at once, and never recovers/,
  ],
  [
    ["drain", "node-1", "--pool", "2"],
    0,
    /^✓ Draining node-1 finishes: 1 pod moves\n.*\n +default\/web-\S+ +node-1 +→ +node-2/,
  ],
  [["capacity", "--pool", "2"], 0, /^✓ Room for 6 more of Deployment default\/web\n.*\n +2 nodes +have 0 CPU free/],
])("berth %j leads with the answer, and fits a screen", async (args, status, text) => {
  const result = await berth([...args, "-f", "-"], {
    input: JSON.stringify(deployment("web", 2, requesting({ cpu: "2" }))),
  });
  expect(result).toMatchObject({ status, stdout: expect.stringMatching(text) });
  expect(result.stdout.split("\n").length).toBeLessThan(30);
});
