import { HOUR, SECOND } from "../../base/clock.ts";
import { valueAt } from "../../base/json.ts";
import { connect, RemoteError } from "../remote/client.ts";
import { Entry } from "../remote/kubeconfig.ts";
import { type ClusterStatus, CONTROLS_PATH } from "../server/control-paths.ts";
import type { ClusterAddress } from "./kubeconfig.ts";

const STATUS_TIMEOUT = 30 * SECOND;

/** Calls one of the controls in server/controls.ts as the administrator, whichever context the user has chosen since. */
export async function control<Answer>(
  { url, authority, token }: ClusterAddress,
  method: "GET" | "POST",
  path: string,
): Promise<Answer> {
  const cluster = new Entry({ "certificate-authority-data": Buffer.from(authority).toString("base64") }, ".");
  const user = new Entry({ token }, ".");
  const client = connect({ name: "berth", server: new URL(url), namespace: undefined, cluster, user });
  try {
    return await client.request(method, CONTROLS_PATH + path, { timeout: method === "GET" ? STATUS_TIMEOUT : HOUR });
  } finally {
    client.close();
  }
}

/** Nothing when the port is closed, or is held by a server with another certificate. A silent one is an error. */
export async function statusOf(address: ClusterAddress): Promise<ClusterStatus | undefined> {
  try {
    return await control<ClusterStatus>(address, "GET", "/status");
  } catch (error) {
    if (error instanceof RemoteError && valueAt(error.cause, ["code"])) return undefined;
    throw error;
  }
}
