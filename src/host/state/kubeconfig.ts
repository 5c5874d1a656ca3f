// The kubeconfigs that Berth writes, and how it knows them again.
import { readFileSync, statSync } from "node:fs";
import { valueAt } from "../../base/json.ts";

/** An extension of the cluster entry. kubectl keeps it when it rewrites the file. */
const MARK = "kube-berth";

export interface ClusterAddress {
  readonly url: string;
  /** PEM. */
  readonly authority: string;
  readonly token: string;
}

export function kubeconfigOf(name: string, { url, authority, token }: ClusterAddress): string {
  const cluster = {
    server: url,
    "certificate-authority-data": Buffer.from(authority).toString("base64"),
    extensions: [{ name: MARK, extension: { writtenBy: "berth up" } }],
  };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
  return `${JSON.stringify(config, undefined, 2)}\n`;
}

/** The cluster of a file that Berth wrote. Once the file holds another cluster too, it is the user's. */
export async function readBerthKubeconfig(path: string): Promise<ClusterAddress | undefined> {
  const config = await parsed(path);
  const entryNamed = (list: unknown, name: unknown): unknown =>
    Array.isArray(list) ? list.find((entry) => valueAt(entry, ["name"]) === name) : undefined;
  const cluster = valueAt(config, ["clusters", 0, "cluster"]);
  if (valueAt(config, ["clusters", 1]) || !entryNamed(valueAt(cluster, ["extensions"]), MARK)) return undefined;
  const user = entryNamed(valueAt(config, ["users"]), valueAt(config, ["clusters", 0, "name"]));
  return {
    url: `${valueAt(cluster, ["server"])}`,
    authority: Buffer.from(`${valueAt(cluster, ["certificate-authority-data"])}`, "base64").toString(),
    token: `${valueAt(user, ["user", "token"])}`,
  };
}

export async function isBerthKubeconfig(path: string): Promise<boolean> {
  return (await readBerthKubeconfig(path)) !== undefined;
}

/** What cannot be read is not Berth's. */
async function parsed(path: string): Promise<unknown> {
  try {
    const text = statSync(path).isFile() ? readFileSync(path, "utf8") : "";
    if (!text.includes(MARK)) return undefined;
    return text.startsWith("{") ? JSON.parse(text) : (await import("js-yaml")).load(text);
  } catch {
    return undefined;
  }
}
