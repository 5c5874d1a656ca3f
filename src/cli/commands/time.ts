import { type Command, InvalidArgumentError } from "commander";
import { HOUR, MINUTE, SECOND, timestampOf } from "../../base/clock.ts";
import type { ClusterStatus } from "../../host/server/control-paths.ts";
import { addOwnClusterFlags, type OwnClusterFlags, steer } from "../own-cluster.ts";

export function register(program: Command): void {
  addOwnClusterFlags(program.command("time"))
    .description("Show the time in a cluster that berth up runs, or jump ahead, with all that happens on the way.")
    .argument("[duration]", "how far to jump: 90s, 5m, 1h30m, 7d", duration)
    .action(async (ms: number | undefined, flags: OwnClusterFlags) => {
      const [method, path] = ms ? (["POST", `/jump?milliseconds=${ms}`] as const) : (["GET", "/status"] as const);
      console.log(timestampOf((await steer<ClusterStatus>(flags, method, path)).now));
    });
}

function duration(text: string): number {
  const [, all, d = 0, h = 0, m = 0, s = 0] = /^\+?((?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?)$/.exec(text) ?? [];
  if (!all) throw new InvalidArgumentError("It must be a duration such as 90s, 5m, 1h30m or 7d.");
  return (Number(d) * 24 + Number(h)) * HOUR + Number(m) * MINUTE + Number(s) * SECOND;
}
