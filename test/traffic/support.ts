import { spawn } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { eventually, folderWith, run, up } from "../support/berth.ts";

export const IMAGE = "localhost/berth-test-busybox:1";

let imported: Promise<void> | undefined;

/** Tests pull nothing: their one image is made of this machine's static busybox. */
export function importImage() {
  imported ??= (async () => {
    const root = folderWith();
    for (const folder of ["bin", "tmp"]) mkdirSync(join(root, folder));
    cpSync((await run("sh", ["-c", "command -v busybox"])).stdout.trim(), join(root, "bin/busybox"), {
      dereference: true,
    });
    const programs = (await run("busybox", ["--list"])).stdout.trim().split("\n");
    for (const name of programs.filter((each) => each !== "busybox")) symlinkSync("busybox", join(root, "bin", name));
    const script = 'podman image exists "$1" || tar -C "$0" -c . | podman import - "$1"';
    expect(await run("sh", ["-c", script, root, IMAGE])).toMatchObject({ status: 0 });
  })();
  return imported;
}

/** `berth up`, with short ways to say what these tests say most. */
export async function start(flags = [], folder = undefined) {
  const cluster = await up(flags, folder);
  const kubectl = async (args, input = "") => {
    const { status, stdout, stderr } = await cluster.kubectl(args, input);
    if (status !== 0) throw new Error(stderr);
    return stdout;
  };
  const read = async (what) => JSON.parse(await kubectl(["get", what, "-o", "json"]));
  /** A kubectl that keeps running until the test ends. */
  const background = (args) => {
    const child = spawn("kubectl", [
      "--kubeconfig",
      cluster.kubeconfig,
      "--cache-dir",
      join(cluster.folder, "cache"),
      ...args,
    ]);
    onTestFinished(() => void child.kill());
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    return { child, output: () => output };
  };
  return {
    ...cluster,
    tryKubectl: cluster.kubectl,
    kubectl,
    read,
    background,
    apply: (...objects) =>
      kubectl(["apply", "-f", "-"], objects.map((each) => `---\n${JSON.stringify(each)}\n`).join("")),
    nodePortOf: async (name) => (await read(`service/${name}`)).spec.ports[0].nodePort,
    until: (what, path, value) => kubectl(["wait", what, `--for=jsonpath={${path}}=${value}`, "--timeout=90s"]),
    ready: (what) => kubectl(["wait", what, "--for=condition=Ready", "--timeout=90s"]),
    async forward(what, port) {
      const { output } = background(["port-forward", "--address=127.0.0.1", what, `:${port}`]);
      await eventually(() => expect(output()).toContain("Forwarding from"));
      return Number(/127\.0\.0\.1:(\d+)/.exec(output())[1]);
    },
  };
}

/** The body of a reply, over a connection of its own. */
export function fetchText(port, path = "/") {
  return new Promise((resolve, reject) => {
    get({ host: "127.0.0.1", port, path, agent: false }, (response) => resolve(text(response))).on("error", reject);
  });
}

export const curl = (port, ...flags) =>
  run("curl", ["--silent", "--noproxy", "*", "--max-time", "20", ...flags, `http://127.0.0.1:${port}/`]);

export const COULD_NOT_CONNECT = 7;

/** A container that runs a script, and ends at once when told to. */
export const shell = (name, script, more = {}) => ({
  name,
  image: IMAGE,
  command: ["sh", "-c", `trap 'exit 0' TERM; ${script}`],
  ...more,
});

export const IDLE = "sleep 1000 & wait";
export const SERVE_NAME = `hostname > /tmp/index.html; httpd -p 8080 -h /tmp; echo serving; ${IDLE}`;
