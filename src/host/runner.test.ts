import { expect, onTestFinished, test, vi } from "vitest";
import { pod, START, testCluster } from "../../test/support/cluster.ts";
import { Pods } from "../api/generated/resources.ts";
import { HOUR, MINUTE } from "../base/clock.ts";
import { onOwn } from "../controllers/controller.ts";
import { Runner } from "./runner.ts";

function running(reconcile, options) {
  const cluster = testCluster({ controllers: [{ name: "test", triggers: [onOwn(Pods)], reconcile }] });
  const runner = new Runner(cluster, options);
  onTestFinished(() => runner.stop());
  const add = (name) => cluster.api.restore(Pods, pod(name));
  return { cluster, runner, add };
}

test("a jump visits every timer on its way, at its own time", async () => {
  const minutes = [];
  const everyTwenty = (_, { clock }) => {
    minutes.push((clock.now - START) / MINUTE);
    return clock.now + 20 * MINUTE;
  };
  const { cluster, runner, add } = running(everyTwenty, { speed: 0 });
  add("a");
  await Promise.all([runner.jump(HOUR), runner.jump(MINUTE)]);
  expect([minutes, cluster.clock.now]).toEqual([[0, 20, 40, 60], START + 61 * MINUTE]);
});

test("at a high speed, an hour's timer fires without a jump", async () => {
  const reconcile = vi.fn((_, { clock }) => clock.now + HOUR);
  running(reconcile, { speed: 100_000 }).add("a");
  await vi.waitFor(() => expect(reconcile.mock.calls.length).toBeGreaterThan(1), { timeout: 60_000 });
});

test("a controller's fault is logged once, and other work goes on", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const done = [];
  const { runner, add } = running((key) => {
    if (key.includes("bad")) throw new TypeError("broken");
    done.push(key);
  });
  for (const name of ["bad-1", "bad-2", "good"]) add(name);
  await runner.jump(0);
  expect([done, logged.mock.calls.length]).toEqual([["default/good"], 1]);
});

test("endless work leaves room for the event loop", async () => {
  const reconcile = vi.fn((_, { clock }) => clock.now);
  running(reconcile).add("a");
  await vi.waitFor(() => expect(reconcile).toHaveBeenCalled());
});
