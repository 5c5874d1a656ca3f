import type { ContainerPort } from "../../api/generated/types.ts";
import { hostPortsClash } from "../../api/host-ports.ts";
import type { Failure, Rule } from "../rule.ts";
import { portsOf, type Resident } from "../state/resident.ts";

const TAKEN: Failure = { texts: ["node(s) didn't have free ports for the requested pod ports"], evictable: true };

const keyOfPort = ({ hostIP = "", protocol, hostPort }: ContainerPort): string => `${hostIP} ${protocol} ${hostPort}`;

export const hostPorts: Rule = {
  name: "NodePorts",
  filter({ pod, fleet }) {
    const wanted = portsOf(pod.spec);
    if (wanted.length === 0) return undefined;
    // Upstream keeps ports as a set, so removing one pod frees a port that two were forced to share.
    const freed = new Set<string>();
    const holderOf = (port: ContainerPort, row: number): Resident | undefined => {
      for (const holder of fleet.holders.at(row)) {
        if (holder.ports.some((held) => hostPortsClash(port, held) && !freed.has(keyOfPort(held)))) return holder;
      }
      return undefined;
    };
    return {
      scope: "node",
      onTrialMove({ ports }, delta) {
        for (const port of ports) freed[delta < 0 ? "add" : "delete"](keyOfPort(port));
      },
      failure: (row) => (wanted.some((port) => holderOf(port, row)) ? TAKEN : undefined),
      reasons: (row) =>
        wanted.flatMap((port) => {
          const blocker = holderOf(port, row)?.pod.metadata;
          return blocker ? [{ rule: "host-port", port, blocker }] : [];
        }),
    };
  },
};
