import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";

export const BERTH = fileURLToPath(new URL("../../dist/berth.js", import.meta.url));

/** For `skipIf`: a test may do without a program on a user's machine, never in CI. */
export function lacks(program) {
  return !process.env.CI && spawnSync("sh", ["-c", `command -v ${program}`]).status !== 0;
}

/** A folder with these files, removed when the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "berth-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function run(program, args, { input = "", env = {}, cwd = undefined } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, KUBECONFIG: "", ...env } });
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { stdout, stderr, status };
}

/** Runs the built program to its end. */
export const berth = (args, options = {}) => run(process.execPath, [BERTH, ...args], options);

/** Starts `berth up` on a free port, for the length of the test. */
export async function up(flags = [], folder = folderWith()) {
  const kubeconfig = join(folder, "kubeconfig");
  const child = spawn(process.execPath, [BERTH, "up", "--port", "0", "--kubeconfig", kubeconfig, ...flags]);
  const ended = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const stop = (signal = "SIGINT") => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(() => stop());
  await eventually(() => {
    if (!existsSync(kubeconfig) && child.exitCode === null) throw new Error(`berth up has not started: ${output}`);
  });
  if (child.exitCode !== null) throw new Error(`berth up ended: ${output}`);
  const kubectl = (args, input = "") =>
    run("kubectl", ["--kubeconfig", kubeconfig, "--cache-dir", join(folder, "cache"), ...args], { input });
  return { kubeconfig, folder, child, kubectl, stop, output: () => output };
}

/** Retries until `check` stops throwing. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });
