// What every runtime promises. A pod says how to behave twice: to a real container in a script, to a simulated one in annotations.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { eventually, lacks } from "../support/berth.ts";
import { deployment, pod, service } from "../support/cluster.ts";
import { COULD_NOT_CONNECT, curl, fetchText, IDLE, importImage, SERVE_NAME, shell, start } from "./support.ts";

const acting = (name, script, settings, spec = {}, container = {}) => {
  const annotations = Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [`simulate.berth/${key}`, value]),
  );
  return pod(
    name,
    { containers: [shell("app", script, container)], ...spec },
    { annotations, labels: { app: name.split("-")[0] } },
  );
};
const PROBED = { readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 1 } };
const NEVER_READY = { readinessProbe: { httpGet: { port: 8080, path: "/absent" } } };
const ONCE = { restartPolicy: "Never" };

describe.each([
  ["simulated", ["kubectl", "curl"]],
  ["podman", ["kubectl", "curl", "podman", "busybox"]],
])("the %s runtime", (runtime, needs) => {
  const testIfAble = test.skipIf(needs.some(lacks));
  const cluster = async () => {
    if (runtime === "podman") await importImage();
    return start(["--runtime", runtime]);
  };

  testIfAble(
    "ready pods share a node port's traffic, until the selector changes; an unready pod gets none",
    async () => {
      const { apply, ready, until, kubectl, nodePortOf, forward, background } = await cluster();
      const initContainers = [shell("step", "true"), shell("side", IDLE, { restartPolicy: "Always" })];
      await apply(
        acting("web-a", SERVE_NAME, {}, { initContainers }, PROBED),
        acting("web-b", SERVE_NAME, {}, {}, PROBED),
        acting("web-unready", SERVE_NAME, { "ready-after": "never" }, {}, NEVER_READY),
        service("web", { type: "NodePort", ports: [{ port: 80, targetPort: 8080 }] }),
      );
      await Promise.all([ready("pod/web-a"), ready("pod/web-b"), until("pod/web-unready", ".status.phase", "Running")]);
      expect(await kubectl(["get", "pods", "--no-headers"])).toMatch(
        /web-a +2\/2 +Running.*\nweb-b +1\/1 +Running.*\nweb-unready +0\/1 +Running/,
      );
      const port = await nodePortOf("web");
      const answerers = [];
      while (answerers.length < 6) answerers.push(/web-\w+/.exec((await curl(port)).stdout)?.[0]);
      expect(answerers.sort()).toEqual(["web-a", "web-a", "web-a", "web-b", "web-b", "web-b"]);

      const forwarded = await forward("pod/web-unready", 8080);
      for (const reply of await Promise.all([1, 2, 3].map(() => fetchText(forwarded))))
        expect(reply).toContain("web-unready");

      await kubectl(["set", "selector", "service", "web", "app=other"]);
      await eventually(async () => expect((await curl(port)).status).toBe(COULD_NOT_CONNECT));

      const follower = background(["logs", "-f", "web-b"]);
      await eventually(() => expect(follower.output()).toMatch(/serving|GET \//));
      await kubectl(["delete", "pod", "web-b"]);
      await eventually(() => expect(follower.child.exitCode).toBe(0));
    },
  );

  testIfAble("a rolling update under steady requests loses none", async () => {
    const { apply, kubectl, nodePortOf } = await cluster();
    const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
    const container = shell("app", SERVE_NAME, { ...PROBED, lifecycle: { preStop: { sleep: { seconds: 1 } } } });
    await apply(
      deployment("web", 2, { containers: [container] }, { strategy, minReadySeconds: 1 }),
      service("web", { type: "NodePort", ports: [{ port: 80, targetPort: 8080 }] }),
    );
    const rolledOut = () => kubectl(["rollout", "status", "deployment/web"]);
    await rolledOut();
    const port = await nodePortOf("web");
    const versions = new Set();
    let isRolling = true;
    const clients = [1, 2].map(async () => {
      for (; isRolling; await sleep(5)) versions.add(/web-(\w+)-/.exec(await fetchText(port))[1]);
    });
    const rollout = kubectl(["rollout", "restart", "deployment/web"]).then(rolledOut);
    await Promise.all([rollout.finally(() => (isRolling = false)), ...clients]);
    expect(versions.size).toBe(2);
  });

  testIfAble("a pod succeeds, fails, is killed for its memory, or backs off, as its container ends", async () => {
    const { apply, until, kubectl, read, tryKubectl } = await cluster();
    await apply(
      acting("good", "true", { "exit-code": "0" }, ONCE),
      acting("bad", "exit 3", { "exit-code": "3" }, ONCE),
      acting("greedy", "exec tail /dev/zero", { memory: "1Gi" }, ONCE, { resources: { limits: { memory: "16Mi" } } }),
      acting("looping", "echo Exited with code 4; exit 4", { "exit-code": "4" }),
    );
    await until("pod/good", ".status.phase", "Succeeded");
    await until("pod/bad", ".status.containerStatuses[0].state.terminated.exitCode", "3");
    await until("pod/greedy", ".status.containerStatuses[0].state.terminated.reason", "OOMKilled");
    await until("pod/looping", ".status.containerStatuses[0].state.waiting.reason", "CrashLoopBackOff");
    expect((await read("pods")).items.map(({ status }) => status.phase)).toEqual([
      "Failed",
      "Succeeded",
      "Failed",
      "Running",
    ]);
    expect(await kubectl(["logs", "--previous", "--tail=1", "looping"])).toMatch(/^Exited with code 4.*\n$/);
    expect((await tryKubectl(["logs", "--previous", "good"])).stderr).toContain(
      'previous terminated container "app" in pod "good" not found',
    );
  });
});
