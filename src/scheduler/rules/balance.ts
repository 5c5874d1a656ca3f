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
    const [a, b] = usages.length === 2 ? usages : [];
    if (a && b)
      return { scope: "node", add: (scores, start, end, weight) => addForPair(a, b, scores, start, end, weight) };
    return {
      scope: "node",
      add(scores, start, end, weight) {
        for (let row = start; row < end; row++)
          scores[row] = (scores[row] ?? 0) + weight * scoreOf(deviationOn(usages, row));
      },
    };
  },
};

const scoreOf = (deviation: number): number => Math.floor((1 - deviation) * MAX_SCORE);

/** The default of two resources, with its arrays in local variables: it runs for every node. */
function addForPair(a: Usage, b: Usage, scores: Float64Array, start: number, end: number, weight: number): void {
  const { allocatable: roomsA, used: usedA, wanted: wantedA } = a;
  const { allocatable: roomsB, used: usedB, wanted: wantedB } = b;
  for (let row = start; row < end; row++) {
    const before = scores[row] ?? BARRED;
    if (before === BARRED) continue;
    const roomA = roomsA[row] ?? 0;
    const roomB = roomsB[row] ?? 0;
    const gap = shareOf((usedA[row] ?? 0) + wantedA, roomA) - shareOf((usedB[row] ?? 0) + wantedB, roomB);
    scores[row] = before + weight * scoreOf(roomA > 0 && roomB > 0 ? Math.abs(gap) / 2 : 0);
  }
}

function shareOf(taken: number, room: number): number {
  return taken < room ? taken / room : 1;
}

/** The standard deviation of the shares that would be taken, of the resources that the node has. */
function deviationOn(usages: readonly Usage[], row: number): number {
  const shares = usages
    .filter(({ allocatable }) => allocatable[row])
    .map(({ wanted, allocatable, used }) => shareOf((used[row] ?? 0) + wanted, allocatable[row] ?? 0));
  if (shares.length <= 2) return Math.abs((shares[0] ?? 0) - (shares.at(-1) ?? 0)) / 2;
  const mean = sumOf(shares, Number) / shares.length;
  return Math.sqrt(sumOf(shares, (share) => (share - mean) * (share - mean)) / shares.length);
}
