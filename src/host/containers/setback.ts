import { setTimeout as sleep } from "node:timers/promises";
import { ignore } from "../traffic/flows.ts";

/** Why a container cannot start yet. The reason is the one that `kubectl get pods` shows. */
export class Setback extends Error {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : `${error}`;
}

/** Runs a step, and turns its failure into a setback. */
export async function orSetback<Result>(reason: string, step: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    throw error instanceof Setback ? error : new Setback(reason, messageOf(error));
  }
}

/** Waits for a time, or until the signal. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(Math.min(ms, 2 ** 31 - 1), undefined, { signal }).catch(ignore);
}
