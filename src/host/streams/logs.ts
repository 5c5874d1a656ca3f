import { pipeline, type Writable } from "node:stream";
import { badRequest, InvalidError } from "../../api/errors.ts";
import { invalid } from "../../api/field-error.ts";
import type { Pod } from "../../api/generated/types.ts";
import { integerParameter, isSet } from "../../apiserver/request-info.ts";
import { SECOND } from "../../base/clock.ts";
import { containerStatusesOf } from "../../kubelet/pod-status.ts";
import type { Exchange, Outcome } from "../server/exchange.ts";
import { ignore } from "../traffic/flows.ts";
import type { LogRequest, PodHost } from "../traffic/pod-host.ts";
import { checkReachable, chosenContainer } from "./target.ts";

export async function serveLogs(exchange: Exchange, pod: Pod, host: PodHost): Promise<Outcome> {
  const { query, response, cluster } = exchange;
  const atLeast = (least: number, name: string): number | undefined => {
    const value = integerParameter(query, name);
    if (value === undefined || value >= least) return value;
    const rule = least === 0 ? "must be greater than or equal to 0" : "must be greater than 0";
    throw new InvalidError({ group: "", kind: "PodLogOptions" }, pod.metadata.name, [invalid(name, value, rule)]);
  };
  const [sinceSeconds, sinceTime] = [atLeast(1, "sinceSeconds"), Date.parse(query.get("sinceTime") ?? "")];
  const limitBytes = atLeast(1, "limitBytes") ?? Number.POSITIVE_INFINITY;
  const request: LogRequest = {
    container: chosenContainer(exchange, pod),
    follow: isSet(query, "follow"),
    previous: isSet(query, "previous"),
    timestamps: isSet(query, "timestamps"),
    tailLines: atLeast(0, "tailLines"),
    maxAge: sinceSeconds ? sinceSeconds * SECOND : sinceTime ? cluster.clock.now - sinceTime : undefined,
  };
  if (!pod.spec.nodeName) return { code: 204, body: "" };
  checkReachable(exchange, pod);
  checkHasLog(pod, request);
  const log = await host.logs(pod, request);
  response.writeHead(200, { "content-type": "text/plain", "x-content-type-options": "nosniff" });
  if ("flushHeaders" in response) response.flushHeaders();
  const sink: Writable = response;
  sink.once("close", () => log.destroy());
  pipeline(log, (chunks: AsyncIterable<Buffer>) => firstBytes(chunks, limitBytes), sink, ignore);
  return "taken";
}

function checkHasLog(pod: Pod, { container, previous }: LogRequest): void {
  const { state, lastState } = containerStatusesOf(pod).find(({ name }) => name === container) ?? {};
  const which = `container "${container}" in pod "${pod.metadata.name}"`;
  if (lastState?.terminated) return;
  if (previous) throw badRequest(`previous terminated ${which} not found`);
  if (!state) throw badRequest(`${which} is not available`);
  if (!state.waiting) return;
  const pullTrouble = new Map([
    ["ErrImagePull", "image can't be pulled"],
    ["ImagePullBackOff", "trying and failing to pull image"],
  ]);
  const { reason = "" } = state.waiting;
  throw badRequest(`${which} is waiting to start: ${pullTrouble.get(reason) ?? reason}`);
}

async function* firstBytes(chunks: AsyncIterable<Buffer>, limit: number): AsyncGenerator<Buffer> {
  let left = limit;
  for await (const chunk of chunks) {
    yield chunk.length > left ? chunk.subarray(0, left) : chunk;
    left -= chunk.length;
    if (left <= 0) return;
  }
}
