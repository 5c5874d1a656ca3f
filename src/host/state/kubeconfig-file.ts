// The file exists exactly while its cluster serves.
import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { type ClusterAddress, readBerthKubeconfig } from "./kubeconfig.ts";

/** Makes room for a kubeconfig. Only an empty file, or one that a dead Berth left behind, gives way. */
export async function clearKubeconfig(path: string): Promise<void> {
  const found = writing(path, () => lstatSync(path, { throwIfNoEntry: false }));
  if (!found) return;
  const address = found.isFile() ? await readBerthKubeconfig(path) : undefined;
  if (!address && !(found.isFile() && found.size === 0)) {
    throw new UserError(`${path} exists and is not Berth's own, so it is left alone; name another with --kubeconfig`);
  }
  const status = address && (await (await import("./control-client.ts")).statusOf(address));
  if (status) {
    throw new UserError(
      `${path} belongs to a cluster that is running (pid ${status.pid}); stop it with berth down, or give this one another --name or --kubeconfig`,
    );
  }
  writing(path, () => rmSync(path));
}

/** Whole or not at all, and readable by its owner alone. */
export function writeKubeconfig(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (lstatSync(path, { throwIfNoEntry: false })) throw new Error("it appeared while the cluster started");
    writeFileSync(draft, text, { mode: 0o600, flag: "wx" });
    renameSync(draft, path);
  });
}

/** A file that has since become another's, or the user's, stays. */
export async function removeKubeconfig(path: string, { token }: ClusterAddress): Promise<void> {
  if ((await readBerthKubeconfig(path))?.token === token) rmSync(path, { force: true });
}

function writing<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new UserError(`cannot write the kubeconfig ${path}: ${(error as Error).message}`);
  }
}
