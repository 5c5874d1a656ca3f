import { sumOf } from "../../base/collections.ts";
import { BARRED, MAX_SCORE, type Rule } from "../rule.ts";
import { type Usage, usagesOf } from "./allocation.ts";

/** Prefers the node whose resources would be used most evenly. */
export const balance: Rule = {
  name: "NodeResourcesBalancedAllocation",
  weight: 1,
  scorer(subject) {
    const usages = usagesOf(subject, subject.args.balancedResources, false);
    if (usages.every(({ wanted }) => wanted === 0)) return undefined;
    return { scope: "node", add: (...range) => addScores(usages, ...range) };
  },
};

function addScores(usages: readonly Usage[], scores: Float64Array, start: number, end: number, weight: number): void {
  const shares = new Array<number>(usages.length).fill(0.5);
  for (let row = start; row < end; row++) {
    const before = scores[row] ?? BARRED;
    if (before === BARRED) continue;
    let count = 0;
    for (const { wanted, allocatable, used } of usages) {
      const room = allocatable[row] ?? 0;
      if (room > 0) shares[count++] = Math.min(1, ((used[row] ?? 0) + wanted) / room);
    }
    const deviation =
      count === 2 ? Math.abs((shares[0] ?? 0) - (shares[1] ?? 0)) / 2 : standardDeviation(shares.slice(0, count));
    scores[row] = before + weight * Math.floor((1 - deviation) * MAX_SCORE);
  }
}

function standardDeviation(values: readonly number[]): number {
  if (values.length === 0) return 0;
  const mean = sumOf(values, (value) => value) / values.length;
  return Math.sqrt(sumOf(values, (value) => (value - mean) * (value - mean)) / values.length);
}
