// Both ways to install, outside the checkout. They need the npm registry, so they run in CI or with BERTH_TEST_INSTALL=1.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, run } from "./support/berth.ts";
import { deployment } from "./support/cluster.ts";

const USER_PROGRAM = `
import { Cluster, Pods, type k8s } from "kube-berth";
const cluster = new Cluster();
cluster.apply(${JSON.stringify(deployment("web", 2))});
const pods: k8s.Pod[] = cluster.list(Pods);
// @ts-expect-error A pod has no replicas.
pods[0]?.spec.replicas;
console.log(pods.map((pod) => pod.status.phase).join());
`;

async function succeed(cwd, program, ...args) {
  const { status, stdout, stderr } = await run(program, args, { cwd });
  expect(status, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

const tool = (name) => join(process.cwd(), "node_modules/.bin", name);

const WAYS = {
  "npm pack": async () => {
    const folder = folderWith();
    // The build has run, and other tests are using it.
    await succeed(process.cwd(), "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
    return join(folder, readdirSync(folder)[0]);
  },
  "a git URL": async () => `git+file://${process.cwd()}`,
};

test.skipIf(!process.env.CI && !process.env.BERTH_TEST_INSTALL).each(Object.keys(WAYS))(
  "an install from %s gives the programs and the typed library",
  async (way) => {
    const project = folderWith({
      "package.json": '{ "type": "module" }',
      "web.json": JSON.stringify(deployment("web", 2)),
      "main.ts": USER_PROGRAM,
    });
    await succeed(project, "npm", "install", "--prefer-offline", await WAYS[way]());

    const plan = await succeed(project, "node_modules/.bin/berth", "plan", "-f", "web.json", "-o", "json");
    expect(JSON.parse(plan).workloads).toMatchObject([{ name: "web", running: 2 }]);
    expect(await succeed(project, "node_modules/.bin/kubectl-berth", "--version")).toContain("Kubernetes v1.34.3");
    expect(await succeed(project, "node_modules/.bin/berth", "lab", "list")).toContain("taint");

    await succeed(project, tool("tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "main.ts");
    expect(await succeed(project, process.execPath, "main.js")).toBe("Running,Running\n");
  },
  300_000,
);
