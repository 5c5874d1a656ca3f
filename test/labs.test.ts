import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { LANGUAGES } from "../src/analysis/labs/lab.ts";
import { setUpLab, verifyLab } from "../src/analysis/labs/verify.ts";
import { ControlPlane } from "../src/cluster/control-plane.ts";
import { readLab, readLabs } from "../src/host/labs/read.ts";
import { serve } from "../src/host/server/serve.ts";
import { berth, folderWith, lacks, run } from "./support/berth.ts";

const labs = await readLabs(["labs"]);

/** Starts a lab in this process, runs a script against it with real kubectl, and returns what is still wrong. */
async function problemsAfter(lab, script = undefined) {
  const cluster = new ControlPlane({ now: Date.now(), recordEvents: true });
  const server = await serve(cluster);
  onTestFinished(() => server.close());
  const start = setUpLab(cluster, lab);
  if (script) {
    const home = folderWith();
    writeFileSync(join(home, "kubeconfig"), server.kubeconfig);
    const { status, stderr } = await run("sh", ["-ec", script], {
      env: { HOME: home, KUBECONFIG: join(home, "kubeconfig") },
    });
    expect(status, stderr).toBe(0);
  }
  const { revision } = cluster.store;
  const problems = verifyLab(cluster, lab, start, "en").flatMap(({ problem }) => problem);
  expect(cluster.store.revision, "verifying changes nothing").toBe(revision);
  return problems;
}

const textsIn = (value) =>
  Object.entries(value ?? {}).flatMap(([key, inner]) =>
    ["title", "task", "goal", "hint", "suppose"].includes(key)
      ? [inner]
      : typeof inner === "object"
        ? textsIn(inner)
        : [],
  );

describe.each(labs)("the lab $name", (lab) => {
  test("fails at its start, speaks every language and has a shortcut to try", async () => {
    expect(await problemsAfter(lab)).not.toEqual([]);
    for (const text of textsIn({ ...lab, documents: [] })) expect(Object.keys(text)).toEqual([...LANGUAGES]);
    expect(lab.shortcuts.length).toBeGreaterThan(0);
  });

  test.skipIf(lacks("kubectl")).each([lab.solution, ...(lab.alternatives ?? [])])(
    "passes after solution %#",
    async (script) => {
      expect(await problemsAfter(lab, script)).toEqual([]);
    },
  );

  test.skipIf(lacks("kubectl")).each(lab.shortcuts)("fails after shortcut %#", async (script) => {
    expect(await problemsAfter(lab, script)).not.toEqual([]);
  });
});

test.skipIf(lacks("kubectl"))("a learner starts, verifies, asks for a hint, solves, resets and stops", async () => {
  const home = folderWith();
  const env = { BERTH_HOME: home, HOME: home, LC_ALL: "C" };
  const lab = (action, ...flags) => berth(["lab", action, "node-selector", ...flags], { env });
  const started = await lab("start");
  try {
    expect(started.stderr).toContain("The Deployment cache needs a fast disk");
    const failing = await lab("verify");
    expect(failing.status).toBe(1);
    expect(failing.stdout).toMatch(/✗ Both pods of cache run\n.*0 of 2.\n.*disk=SSD/);
    expect((await lab("hint", "--lang", "es")).stdout).toContain("distinguen mayúsculas");
    await run("sh", ["-c", started.stdout + (await lab("solution")).stdout], { env });
    expect(await lab("verify")).toMatchObject({ status: 0, stdout: expect.stringContaining("Solved.") });
    expect((await lab("reset")).stdout).toBe(started.stdout);
    expect((await lab("verify")).status).toBe(1);
  } finally {
    await lab("stop");
  }
  expect(await lab("verify")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("berth lab start node-selector"),
  });
});

const OWN =
  "title: Mine\ntask: Do it\nsolution: kubectl get pods\nsteps:\n  - goal: It runs\n    checks:\n      - {running: pod/a}\n";

test("the list follows the locale, and takes in a teacher's folder", async () => {
  const { stdout } = await berth(["lab", "list"], {
    env: { LC_ALL: "ru_RU.UTF-8", BERTH_LABS: folderWith({ "mine.yaml": OWN }) },
  });
  expect(stdout.trimEnd().split("\n")).toHaveLength(labs.length + 1);
  expect(stdout).toMatch(/^nodeport +Deployment за NodePort\n[\s\S]*\nmine +Mine\n$/);
});

test.each([
  ["{running: pod/a}", "{runing: pod/a}", "mine.yaml:7: steps[0].checks[0] must have one of the fields running,"],
  [
    "{running: pod/a}",
    "{running: pod/a, replica: 2}",
    'mine.yaml:7: steps[0].checks[0] has the unknown field "replica"',
  ],
  ["pod/a", "a", "mine.yaml:7: steps[0].checks[0].running must be kind/name"],
  ["task: Do it\n", "", "mine.yaml:1: the lab must have required property 'task'"],
  ["task:", "nodes: [many]\ntask:", 'mine.yaml:2: the pool "many" must start with a count'],
])("a lab with %s as %s is refused with its line", async (right, wrong, complaint) => {
  const folder = folderWith({ "mine.yaml": OWN.replace(right, wrong) });
  await expect(readLab(join(folder, "mine.yaml"))).rejects.toThrow(complaint);
});
