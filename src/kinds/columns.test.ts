import { expect, test } from "vitest";
import { BerthSide, SEEDS } from "../../scripts/fuzz-api/cases.ts";
import { podSpec } from "../../test/support/cluster.ts";
import { formatDuration } from "./columns.ts";
import { POD_COLUMNS } from "./pod/columns.ts";

const NOW = Date.UTC(2026, 0, 1, 1);

test.each([
  [119, "119s"],
  [120, "2m"],
  [200, "3m20s"],
  [700, "11m"],
  [12_000, "3h20m"],
  [100_000, "27h"],
  [200_000, "2d7h"],
  [1e7, "115d"],
  [7e7, "2y80d"],
  [-1, "0s"],
  [-5, "<invalid>"],
])("%i seconds are shown as %s", (seconds, shown) => {
  expect(formatDuration(seconds * 1000)).toBe(shown);
});

const running = { name: "app", ready: true, restartCount: 0, state: { running: {} } };
const stopped = (state, more = {}) => ({ ...running, ready: false, state, ...more });
const crashed = { restartCount: 3, lastState: { terminated: { exitCode: 1, finishedAt: "2026-01-01T00:59:00Z" } } };

test.each([
  ["0/1 Pending 0", {}, { phase: "Pending" }],
  ["1/1 Running 0", {}, { containerStatuses: [running] }],
  [
    "0/1 CrashLoopBackOff 3 (60s ago)",
    {},
    { containerStatuses: [stopped({ waiting: { reason: "CrashLoopBackOff" } }, crashed)] },
  ],
  ["0/1 ExitCode:2 0", {}, { containerStatuses: [stopped({ terminated: { exitCode: 2 } })] }],
  ["0/1 OutOfcpu 0", {}, { phase: "Failed", reason: "OutOfcpu" }],
  ["0/1 Init:0/1 0", { initContainers: [{ name: "app" }] }, { initContainerStatuses: [stopped({ running: {} })] }],
  [
    "2/2 Running 0",
    { initContainers: [{ name: "app", restartPolicy: "Always" }] },
    { initContainerStatuses: [{ ...running, started: true }], containerStatuses: [running] },
  ],
])("a pod is listed as %s", (row, spec, status) => {
  const pod = { metadata: { name: "web" }, spec: podSpec(spec), status: { phase: "Running", ...status } };
  expect(
    POD_COLUMNS.slice(1, 4)
      .map((column) => column.cell(pod, NOW))
      .join(" "),
  ).toBe(row);
});

test.each(Object.keys(SEEDS))("every column has something to show for %s", (seed) => {
  const berth = new BerthSide(seed);
  const { body } = berth.plant();
  const cells = (berth.kind.columns ?? []).map((column) => `${column.cell(body, NOW)}`);
  expect(cells.join(" ")).not.toMatch(/undefined|NaN|\[object/);
});
