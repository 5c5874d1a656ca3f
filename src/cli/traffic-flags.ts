import { type Command, Option } from "commander";
import { RUNTIMES } from "../host/traffic/runtimes.ts";

/** The flags that fill in TrafficOptions. */
export function addTrafficFlags(command: Command, port: (text: string) => number): Command {
  return command
    .addOption(new Option("--runtime <name>", "what runs the pods (default: simulated)").choices(RUNTIMES))
    .option("--allow-host-access", "let real containers be privileged, and use hostPath and the host's namespaces")
    .option("--dns-port <port>", "the port of the cluster's DNS (default: a free one)", port);
}
