import { once } from "node:events";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import { SECOND } from "../../base/clock.ts";
import { valueAt } from "../../base/json.ts";
import { UserError } from "../../base/user-error.ts";
import { type ClusterStatus, CONTROLS_PATH } from "../server/control-paths.ts";
import type { ClusterAddress } from "./kubeconfig.ts";

const STATUS_TIMEOUT = 30 * SECOND;

/** Nothing listens at a cluster's address, or something that is not that cluster. */
export class NotRunning extends UserError {}

/** Calls one of a cluster's own controls: see server/controls.ts. */
export async function control<Answer>(
  { url, authority, token }: ClusterAddress,
  method: "GET" | "POST",
  path: string,
): Promise<Answer> {
  const signal = method === "GET" ? AbortSignal.timeout(STATUS_TIMEOUT) : undefined;
  const options = { method, ca: authority, headers: { authorization: `Bearer ${token}` }, agent: false, signal };
  const [response] = await once(request(url + CONTROLS_PATH + path, options).end(), "response").catch((error) => {
    if (signal?.aborted) throw new UserError(`the cluster at ${url} does not answer; is its process suspended?`);
    throw new NotRunning(`the cluster at ${url} is not running (${error.code})`);
  });
  const answer = await json(response);
  if (response.statusCode !== 200) throw new UserError(`${valueAt(answer, ["message"])}`);
  return answer as Answer;
}

export async function statusOf(address: ClusterAddress): Promise<ClusterStatus | undefined> {
  try {
    return await control<ClusterStatus>(address, "GET", "/status");
  } catch (error) {
    if (error instanceof NotRunning) return undefined;
    throw error;
  }
}
