// A named cluster is a folder under ~/.berth, which holds its kubeconfig while it runs and its log when it is detached.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { checkDnsLabel } from "../../api/names.ts";
import { UserError } from "../../base/user-error.ts";

export const DEFAULT_NAME = "default";

const home = (): string => resolve(process.env.BERTH_HOME || join(homedir(), ".berth"));

export function filesOf(name: string): { readonly kubeconfig: string; readonly log: string } {
  if (checkDnsLabel(name).length > 0) {
    throw new UserError(`${JSON.stringify(name)} cannot name a cluster: use lower-case letters, digits and hyphens`);
  }
  const folder = join(home(), name);
  return { kubeconfig: join(folder, "kubeconfig"), log: join(folder, "log") };
}

/** Of the clusters that run, or that ended without cleaning up. */
export function clusterNames(): string[] {
  const names = existsSync(home()) ? readdirSync(home()) : [];
  return names.filter((name) => checkDnsLabel(name).length === 0 && existsSync(filesOf(name).kubeconfig)).sort();
}
