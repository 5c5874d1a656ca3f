import type { ContainerPort, Service, ServicePort } from "../../../api/generated/types.ts";
import { distinct } from "../../../base/collections.ts";
import { listed } from "../../../base/wording.ts";
import { nearMisses } from "../../fixes/near-miss.ts";
import { eachOf, type Remedy, remedy } from "../../fixes/remedy.ts";
import { idOfObject } from "../../plan/object-id.ts";
import { podsSelectedBy, portsOf, servesPort } from "../../plan/services.ts";
import type { Account, Diagnosis, Rule } from "../rule.ts";

const suffixOf = (protocol: string | undefined): string => (protocol === "TCP" ? "" : `/${protocol}`);

const describePort = ({ name, containerPort, protocol }: ContainerPort): string =>
  `${containerPort}${suffixOf(protocol)}${name ? ` (${name})` : ""}`;

function remediesFor(
  service: Service,
  at: number,
  { targetPort }: ServicePort,
  declared: readonly ContainerPort[],
): Remedy[] {
  const object = idOfObject(service);
  const path = ["spec", "ports", at];
  const same = declared.find(({ name, containerPort }) => name === targetPort || containerPort === targetPort);
  if (same)
    return [
      remedy("adjustment", `Set the protocol to ${same.protocol}`, object, {
        set: [...path, "protocol"],
        to: same.protocol,
      }),
    ];
  const isNamed = typeof targetPort === "string";
  const near = isNamed
    ? nearMisses(
        targetPort,
        declared.flatMap(({ name }) => name ?? []),
      )
    : [];
  const targets = near.length > 0 ? near : distinct(declared.map(({ name, containerPort }) => name ?? containerPort));
  const isSure = isNamed && (near.length > 0 || (targets.length === 1 && service.spec.ports?.length === 1));
  return eachOf<string | number>(targets, (to) =>
    remedy(isSure ? "correction" : "adjustment", `Set targetPort to ${to}`, object, {
      set: [...path, "targetPort"],
      to,
    }),
  );
}

/** A process may listen on a port that its container does not declare, so numbers are suspect only when all of them miss. */
function missesEveryDeclaredPort(ports: readonly ServicePort[], declared: readonly ContainerPort[]): boolean {
  const hits = ({ targetPort, protocol }: ServicePort): boolean =>
    typeof targetPort === "string" ||
    declared.some((port) => port.containerPort === targetPort && port.protocol === protocol);
  return declared.length > 0 && !ports.some(hits);
}

export const serviceTargetPort: Rule = {
  name: "service-target-port",
  severity: "error",
  description: "A Service's target port is none that the selected pods have.",
  ofService(service, { cluster }) {
    const { ports = [], clusterIP } = service.spec;
    const specs = [
      ...new Map(podsSelectedBy(cluster.store, service).map(({ spec }) => [spec.containers, spec])).values(),
    ];
    const declared = specs.flatMap(portsOf);
    const declaresAll = specs.every(({ containers }) => containers.every((each) => each.ports));
    const isSuspect = clusterIP !== "None" && declaresAll && missesEveryDeclaredPort(ports, declared);
    const unserved = ports.filter((port) => specs.length > 0 && !specs.some((spec) => servesPort(spec, port)));
    return ports.flatMap((port, at): Diagnosis[] => {
      if (!isSuspect && !unserved.includes(port)) return [];
      const has =
        declared.length > 0 ? `they have ${listed(distinct(declared.map(describePort)))}` : "they declare no ports";
      const wanted = `${isSuspect ? "declares the port" : "has a port named"} ${port.targetPort}${suffixOf(port.protocol)}`;
      const account = (): Account => ({
        path: ["spec", "ports", at, "targetPort"],
        headline: `its port ${port.port} ${isSuspect ? "may lead" : "leads"} nowhere`,
        details: [`no selected pod ${wanted}, its targetPort; ${has}`],
        remedies: remediesFor(service, at, port, declared),
      });
      return [
        {
          object: idOfObject(service),
          topic: `${at}`,
          severity: unserved.length === ports.length ? undefined : "warning",
          account,
        },
      ];
    });
  },
};
