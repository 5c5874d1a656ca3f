import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { DEFAULT_NAME, filesOf } from "../../host/state/named-clusters.ts";
import { EXIT } from "../exit-status.ts";
import { announce } from "./announce.ts";
import type { UpFlags } from "./flags.ts";

export async function detach({ name = DEFAULT_NAME, kubeconfig: given, filename }: UpFlags, kubeconfig: string) {
  const summary = await startDetached(name, filename?.includes("-"));
  const which = given ? ` --kubeconfig ${given}` : name === DEFAULT_NAME ? "" : ` ${name}`;
  if (summary !== undefined) announce(summary, kubeconfig, `Stop it with \`berth down${which}\`.`);
}

/**
 * Runs this same command in a process of its own, and returns what that sends once it serves. When it fails instead,
 * its complaint is shown and the exit status is set.
 */
export async function startDetached(name: string, readsStdin = false): Promise<string | undefined> {
  const { log } = filesOf(name);
  const output = openLog(log);
  const logged = fstatSync(output).size;
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    env: { ...process.env, BERTH_DETACHED: "1" },
    stdio: [readsStdin ? "inherit" : "ignore", output, output, "ipc"],
  });
  closeSync(output);
  const [summary] = await Promise.race([once(child, "message"), once(child, "exit").then(() => [])]);
  process.stderr.write(readFileSync(log).subarray(logged));
  if (summary === undefined) {
    process.exitCode = EXIT.couldNotAnswer;
    return undefined;
  }
  child.disconnect();
  child.unref();
  return summary;
}

function openLog(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    return openSync(path, "a", 0o600);
  } catch (error) {
    throw new UserError(`cannot write the log ${path}: ${(error as Error).message}`);
  }
}
