import type * as T from "../../api/generated/types.ts";
import { checkHeaderName } from "../../api/names.ts";
import type { Field } from "../field.ts";
import { checkPort, checkPortOrName } from "../ports.ts";

export const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"] as const;
const HANDLERS = ["exec", "httpGet", "tcpSocket", "grpc", "sleep"] as const;

type Handler = T.LifecycleHandler & Pick<T.Probe, "grpc">;

function checkHttpGet(get: Field<T.HTTPGetAction>): void {
  checkPortOrName(get.at("port"));
  get.at("scheme").oneOf(["HTTP", "HTTPS"]);
  for (const { name } of get.value.httpHeaders ?? []) get.child("httpHeaders", name).is(checkHeaderName);
}

function checkHandler(handler: Field<Handler>, grace: number): void {
  const [first, ...others] = HANDLERS.filter((key) => handler.value[key]);
  if (!first) handler.missing("must specify a handler type");
  else if (first === "exec") handler.at(first).at("command").required();
  else if (first === "httpGet") handler.at(first).ifSet(checkHttpGet);
  else if (first === "tcpSocket") checkPortOrName(handler.at(first).at("port"));
  else if (first === "grpc") checkPort(handler.at(first).at("port"));
  else {
    const seconds = handler.child(first, handler.value.sleep?.seconds);
    seconds.between(0, grace, `must be non-negative and less than terminationGracePeriodSeconds (${grace})`);
  }
  for (const key of others) handler.at(key).forbidden("may not specify more than 1 handler type");
}

function checkProbe(probe: Field<T.Probe>, isReadiness: boolean): void {
  checkHandler(probe, 0);
  for (const key of [
    "initialDelaySeconds",
    "timeoutSeconds",
    "periodSeconds",
    "successThreshold",
    "failureThreshold",
  ] as const) {
    probe.at(key).atLeast(0);
  }
  const grace = probe.at("terminationGracePeriodSeconds");
  grace.atLeast(1, "must be greater than 0");
  if (!isReadiness) probe.at("successThreshold").between(1, 1, "must be 1");
  else if (grace.value !== undefined) grace.invalid("must not be set for readinessProbes");
}

export function checkHooksAndProbes(
  container: Field<T.Container>,
  { terminationGracePeriodSeconds: grace = 0 }: T.PodSpec,
): void {
  container.at("lifecycle").ifSet((lifecycle) => {
    for (const key of ["postStart", "preStop"] as const) lifecycle.at(key).ifSet((hook) => checkHandler(hook, grace));
  });
  for (const key of PROBES) container.at(key).ifSet((probe) => checkProbe(probe, key === "readinessProbe"));
}
