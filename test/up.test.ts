import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readBerthKubeconfig } from "../src/host/state/kubeconfig.ts";
import { clientOf } from "./support/api-client.ts";
import { berth, eventually, folderWith, lacks, run, up } from "./support/berth.ts";
import { deployment, service } from "./support/cluster.ts";

const asFile = (...objects) => objects.map((object) => JSON.stringify(object)).join("\n");
const connected = async ({ kubeconfig }) => clientOf(await readBerthKubeconfig(kubeconfig));

describe("berth up", () => {
  test("keeps its kubeconfig private, and takes it away at Ctrl-C", async () => {
    const cluster = await up(["--nodes", "2", "--control-plane"]);
    const { get } = await connected(cluster);
    expect((await get("/api/v1/nodes")).items.map(({ metadata }) => metadata.name)).toEqual([
      "control-plane-1",
      "node-1",
      "node-2",
    ]);
    expect((await get("/api/v1/namespaces/default/serviceaccounts/default")).kind).toBe("ServiceAccount");
    expect(statSync(cluster.kubeconfig).mode & 0o777).toBe(0o600);
    expect(await cluster.stop()).toEqual([0, null]);
    expect(cluster.output()).toContain(`export KUBECONFIG=${cluster.kubeconfig}\n`);
    expect(existsSync(cluster.kubeconfig)).toBe(false);
  });

  test("never replaces a kubeconfig that is in use, or that holds another cluster", async () => {
    const { kubeconfig, stop } = await up();
    const again = () => berth(["up", "--kubeconfig", kubeconfig]);
    expect(await again()).toMatchObject({ status: 2, stderr: expect.stringContaining("is running") });
    const config = JSON.parse(readFileSync(kubeconfig, "utf8"));
    const merged = JSON.stringify({ ...config, clusters: [...config.clusters, { name: "production", cluster: {} }] });
    writeFileSync(kubeconfig, merged);
    await stop();
    expect(await again()).toMatchObject({ status: 2, stderr: expect.stringContaining("is not Berth's own") });
    const steered = await berth(["node", "fail", "node-1"], { env: { KUBECONFIG: kubeconfig } });
    expect(steered).toMatchObject({ status: 2, stderr: expect.stringContaining("changes only its own clusters") });
    expect(readFileSync(kubeconfig, "utf8")).toBe(merged);
  });

  test("says that a port is busy", async () => {
    const holder = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void holder.close());
    await once(holder, "listening");
    const { port } = holder.address();
    const { status, stderr } = await berth(["up", "--port", `${port}`, "--", "true"]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(`port ${port} is in use`)]);
  });

  test("does not start when a manifest is refused", async () => {
    const cwd = folderWith({ "web.json": asFile(service("web"), deployment("web", -1)) });
    const { status, stderr } = await berth(["up", "-f", "web.json", "--", "true"], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/web\.json:2: .*spec\.replicas/)]);
  });

  test("runs a command against a fresh cluster, and exits as that does", async () => {
    const { status, stdout } = await berth(["up", "--", "sh", "-c", 'ls "$KUBECONFIG"; exit 3']);
    expect([status, stdout.endsWith("kubeconfig\n"), existsSync(stdout.trim())]).toEqual([3, true, false]);
  });
});

test("a detached cluster is listed, loses a node, jumps past the eviction, and is stopped by its name", async () => {
  const home = folderWith({ "web.json": asFile(deployment("web", 1)) });
  const steer = (...args) => berth(args, { env: { BERTH_HOME: home }, cwd: home });
  onTestFinished(() => steer("down", "lab"));
  const kubeconfig = join(home, "lab", "kubeconfig");
  const started = await steer("up", "--detach", "--name", "lab", "--nodes", "1", "-f", "web.json");
  expect(started).toMatchObject({ status: 0, stdout: `export KUBECONFIG=${kubeconfig}\n` });
  expect((await steer("status")).stdout).toMatch(/lab +running +1 +1 /);

  expect((await steer("node", "add", "--name", "lab")).stdout).toBe("node-2 added\n");
  expect((await steer("node", "fail", "node-1", "--name", "lab")).stdout).toBe("node-1 failed\n");
  await steer("time", "6m", "--name", "lab");
  const { get } = await connected({ kubeconfig });
  const nodesOfPods = async () => (await get("/api/v1/pods")).items.map(({ spec }) => spec.nodeName).sort();
  expect(await nodesOfPods()).toEqual(["node-1", "node-2"]);
  await steer("node", "recover", "node-1", "--name", "lab");
  await eventually(async () => expect(await nodesOfPods()).toEqual(["node-2"]));

  expect((await steer("down", "lab")).status).toBe(0);
  expect((await steer("status")).status).toBe(1);
});

test.skipIf(lacks("bash"))("bash completes commands, options and their values", async () => {
  const { stdout: script } = await berth(["completion", "bash"]);
  const complete = (words) =>
    `COMP_WORDS=(berth ${words}); COMP_CWORD=$((\${#COMP_WORDS[@]}-1)); _berth; echo $COMPREPLY`;
  const input = [script, ...["dow", "node rec", "up --det", "status -o j"].map(complete)].join("\n");
  expect((await run("bash", [], { input })).stdout).toBe("down\nrecover\n--detach\njson\n");
});

describe.skipIf(lacks("kubectl"))("with kubectl", () => {
  test("a Deployment and its Service are made, changed, explained and deleted", async () => {
    const { kubectl } = await up();
    const says = async (command, input) => {
      const { stdout, stderr } = await kubectl(command.split(" "), input);
      return stdout + stderr;
    };
    expect(await says("create deployment web --image=nginx --replicas=2 --port=80")).toContain("created");
    expect(await says("expose deployment web")).toContain("exposed");
    expect(await says("scale deployment web --replicas=3")).toContain("scaled");
    expect(await says("rollout status deployment/web")).toContain("successfully rolled out");
    expect(await says("describe service web")).toMatch(/Endpoints: +(10\.244\.[\d.]+:80,?){3}/);
    expect(await says("get deployments -o wide")).toMatch(/web +3\/3 .* nginx +app=web/);
    expect(await says("explain pod.spec.nodeSelector")).toMatch(/<map\[string\]string>[\s\S]*DESCRIPTION:\n +\w+/);
    expect(await says("delete deployment web --cascade=foreground")).toContain("deleted");
    expect(await says("get pods")).toContain("No resources found");
  });

  test("the items of a List are checked against OpenAPI v2", async () => {
    const { kubectl } = await up();
    const apply = (item) => kubectl(["apply", "-f", "-"], asFile({ apiVersion: "v1", kind: "List", items: [item] }));
    expect((await apply(deployment("web", 1))).stdout).toBe("deployment.apps/web created\n");
    expect((await apply(deployment("web", 1, { colour: "red" }))).stderr).toContain('unknown field "colour"');
  });
});
