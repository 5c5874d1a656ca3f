// Node's own modules load more slowly once a flag has changed, so a command calls these after its start.
import { setFlagsFromString } from "node:v8";

/** V8's helper threads otherwise take about as much CPU as the engine itself, which a machine with few cores pays for. */
export function spareTheCpu(): void {
  // The engine is hundreds of small functions. With the usual inlining, their fast code comes too late for a short job.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");
  setFlagsFromString("--no-parallel-scavenge");
}

/** For a process that stays. Left to itself, V8 lets garbage pile up to 300% of what is live. Less costs CPU. */
export function limitGarbage(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}
