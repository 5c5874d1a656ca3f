import type { IntOrString } from "./generated/types.ts";

/** A count given as a number, or as a percentage of `total`. */
export function countIn(value: IntOrString | undefined, total: number, round: (exact: number) => number): number {
  return typeof value === "string" ? round(((Number.parseInt(value, 10) || 0) * total) / 100) : (value ?? 0);
}
