import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { type RequestOptions, request as send } from "node:https";
import type { Answer, Call, Verdict } from "../../apiserver/webhooks/switchboard.ts";
import { SECOND } from "../../base/clock.ts";
import { isJsonObject, type JsonObject } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { REVIEW_VERSIONS, type Webhook } from "../../kinds/admission/webhooks.ts";
import type { Store } from "../../store/store.ts";
import { locate, SIMULATED } from "./locate.ts";

function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : `${error}`;
  return message.replace(/^connect ECONNREFUSED (.*)/, "dial tcp $1: connect: connection refused");
}

/** Sends one AdmissionReview. It never throws: what goes wrong is an answer too, which the failure policy judges. */
export async function callWebhook(store: Store, { webhook, request }: Call, closing: AbortSignal): Promise<Answer> {
  const {
    clientConfig: { url, service },
    timeoutSeconds = 10,
    admissionReviewVersions,
  } = webhook;
  const serverName = service && `${service.name}.${service.namespace}.svc`;
  const shownUrl = `${url ?? `https://${serverName}:${service?.port}${service?.path ?? "/"}`}?timeout=${timeoutSeconds}s`;
  const apiVersion = `admission.k8s.io/${admissionReviewVersions.find((version) => REVIEW_VERSIONS.includes(version))}`;
  const uid = randomUUID();
  const deadline = AbortSignal.timeout(timeoutSeconds * SECOND);
  let body: string;
  try {
    const target = new URL(shownUrl);
    const address = service ? locate(store, service) : target.host;
    if (address === SIMULATED)
      return {
        allowed: true,
        warnings: [`webhook "${webhook.name}" was not called: the pods behind ${serverName} are simulated`],
      };
    const review = { kind: "AdmissionReview", apiVersion, request: { uid, ...request } };
    body = await post(
      new URL(`https://${address}${target.pathname}${target.search}`),
      serverName,
      webhook,
      review,
      AbortSignal.any([deadline, closing]),
    );
  } catch (error) {
    return {
      failure: `failed to call webhook: Post "${shownUrl}": ${deadline.aborted ? "context deadline exceeded" : messageOf(error)}`,
    };
  }
  try {
    return verdictIn(JSON.parse(body), apiVersion, uid);
  } catch (error) {
    return { failure: `received invalid webhook response: ${messageOf(error)}` };
  }
}

/** A connection that was kept open may have been closed meanwhile, as by a restart of the webhook: then take another. */
async function responseTo(url: URL, options: RequestOptions, body: string): Promise<IncomingMessage> {
  const outgoing = send(url, options);
  try {
    return await new Promise((resolve, reject) => outgoing.on("response", resolve).on("error", reject).end(body));
  } catch (error) {
    if (outgoing.reusedSocket && !options.signal?.aborted) return responseTo(url, options, body);
    throw error;
  }
}

async function post(
  url: URL,
  servername: string | undefined,
  { clientConfig: { caBundle } }: Webhook,
  review: object,
  signal: AbortSignal,
): Promise<string> {
  const options = {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json",
      "user-agent": "kube-apiserver-admission",
    },
    signal,
    ...(servername && { servername }),
    ...(caBundle && { ca: Buffer.from(caBundle, "base64") }),
  };
  const response = await responseTo(url, options, JSON.stringify(review));
  let body = "";
  for await (const chunk of response.setEncoding("utf8")) {
    body += chunk;
    if (body.length > 2 * LIMITS.requestBytes) throw new Error("the response is too large");
  }
  if (response.statusCode !== 200) throw new Error(`the server answered with status ${response.statusCode}`);
  return body;
}

function verdictIn(review: unknown, apiVersion: string, uid: string): Verdict {
  const { response, ...type }: JsonObject = isJsonObject(review) ? review : {};
  if (!isJsonObject(response)) throw new Error("webhook response was absent");
  const isStrict = apiVersion.endsWith("/v1");
  if (isStrict && (type.apiVersion !== apiVersion || type.kind !== "AdmissionReview")) {
    throw new Error(
      `expected webhook response of ${apiVersion}, Kind=AdmissionReview, got ${type.apiVersion ?? "/"}, Kind=${type.kind ?? ""}`,
    );
  }
  if (isStrict && response.uid !== uid) throw new Error(`expected response.uid="${uid}", got "${response.uid ?? ""}"`);
  if (isStrict && response.patch && response.patchType !== "JSONPatch")
    throw new Error("webhook returned response.patch but not response.patchType");
  const patch: unknown = response.patch ? JSON.parse(Buffer.from(`${response.patch}`, "base64").toString()) : null;
  if (patch !== null && !Array.isArray(patch)) throw new Error("response.patch is not a JSON Patch");
  const status = isJsonObject(response.status) ? response.status : {};
  return {
    allowed: response.allowed === true,
    status: {
      code: Math.trunc(Number(status.code)),
      reason: `${status.reason ?? ""}`,
      message: `${status.message ?? ""}`,
    },
    patch: patch ?? undefined,
    warnings: Array.isArray(response.warnings) ? response.warnings.map(String) : undefined,
  };
}
