import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../base/user-error.ts";
import type { UpFlags } from "./flags.ts";
import { type Session, STOP_SIGNALS, withCluster } from "./session.ts";

/** What a shell adds to the number of the signal that ended a command. */
const SIGNALLED = 128;

/** Runs a command against a cluster of its own, and takes on its exit status. */
export async function runAgainstCluster(flags: UpFlags, named: string | undefined, words: readonly string[]) {
  const folder = mkdtempSync(join(tmpdir(), "berth-"));
  const kubeconfig = named ?? join(folder, "kubeconfig");
  try {
    await withCluster(flags, kubeconfig, ({ ended }) => run(words, kubeconfig, ended));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function run([program = "", ...args]: readonly string[], kubeconfig: string, ended: Session["ended"]) {
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, KUBECONFIG: kubeconfig } });
  // The cluster outlives a signal, so that the command can clean up. A terminal sends Ctrl-C to the command itself.
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => (signal === "SIGINT" && process.stdin.isTTY) || child.kill(signal));
  }
  const stop = (): boolean => child.kill();
  ended.then((signal) => signal ?? stop(), stop);
  const [code, signal] = await once(child, "exit").catch((error: NodeJS.ErrnoException) => {
    throw new UserError(`cannot run ${program}: ${error.code === "ENOENT" ? "no such program" : error.message}`);
  });
  process.exitCode = code ?? SIGNALLED + constants.signals[signal as NodeJS.Signals];
}
